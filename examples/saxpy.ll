; y = a * x + y on the first n elements, in workgroups of 64.
;
;     seawall run examples/saxpy.ll --global 64 --arg i32:4 --arg f32:2 \
;         --arg 'f32[4]:1,2,3,4' --arg 'f32[4]:10,20,30,40' --print 3
;
; launch: --global 256
; argument: i32 n = 200
; argument: f32 a = 2.5
; argument: f32 x[256] = i
; argument: f32 y[256] = 1000 - i
; expect: y[i] = a * x[i] + y[i] if i < n else y[i]

define amdgpu_kernel void @saxpy(i32 %n, float %a, ptr addrspace(1) noalias %x, ptr addrspace(1) noalias %y)
    !reqd_work_group_size !0 {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %base = mul i32 %group, 64
  %i = add i32 %base, %item
  %inside = icmp ult i32 %i, %n
  br i1 %inside, label %work, label %done

work:
  %index = zext i32 %i to i64
  %x.at = getelementptr inbounds float, ptr addrspace(1) %x, i64 %index
  %y.at = getelementptr inbounds float, ptr addrspace(1) %y, i64 %index
  %x.i = load float, ptr addrspace(1) %x.at
  %y.i = load float, ptr addrspace(1) %y.at
  %sum = call float @llvm.fma.f32(float %a, float %x.i, float %y.i)
  store float %sum, ptr addrspace(1) %y.at
  br label %done

done:
  ret void
}

declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.fma.f32(float, float, float)

!0 = !{i32 64, i32 1, i32 1}

; Every id of a three-dimensional launch, in workgroups that do not fill a wave.
;
; launch: --global 10,6,4 --local 5,3,2
; argument: u32 out[240]
; let: digits = lambda *ids: sum(id << 4 * place for place, id in enumerate(ids))
; expect: out[i] = digits(i % 5, i // 5 % 3, i // 15 % 2, i // 30 % 2, i // 60 % 2, i // 120)

define amdgpu_kernel void @ids(ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %gx = call i32 @llvm.amdgcn.workgroup.id.x()
  %gy = call i32 @llvm.amdgcn.workgroup.id.y()
  %gz = call i32 @llvm.amdgcn.workgroup.id.z()
  %y4 = shl i32 %y, 4
  %z8 = shl i32 %z, 8
  %gx12 = shl i32 %gx, 12
  %gy16 = shl i32 %gy, 16
  %gz20 = shl i32 %gz, 20
  %a = or i32 %x, %y4
  %b = or i32 %a, %z8
  %c = or i32 %b, %gx12
  %d = or i32 %c, %gy16
  %e = or i32 %d, %gz20
  %at = getelementptr [2 x [2 x [2 x [3 x [5 x i32]]]]], ptr addrspace(1) %out,
                      i32 %gz, i32 %gy, i32 %gx, i32 %z, i32 %y, i32 %x
  store i32 %e, ptr addrspace(1) %at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workitem.id.z()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workgroup.id.y()
declare i32 @llvm.amdgcn.workgroup.id.z()

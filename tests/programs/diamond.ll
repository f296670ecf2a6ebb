; Uniform values meet after a divergent branch. The first wave takes both arms, and the second only one.
;
; launch: --global 128 --local 128
; argument: u32 out[128]
; argument: u32 marks[128]
; argument: u32 n = 9
; expect: out[i] = n * 3 if i < 20 else n + 100
; expect: marks[i] = 1 if i < 20 else 2

define amdgpu_kernel void @diamond(ptr addrspace(1) %out, ptr addrspace(1) %marks, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mark = getelementptr i32, ptr addrspace(1) %marks, i32 %id
  %is.low = icmp ult i32 %id, 20
  br i1 %is.low, label %low, label %high
low:
  %a = mul i32 %n, 3
  store volatile i32 1, ptr addrspace(1) %mark
  br label %join
high:
  store volatile i32 2, ptr addrspace(1) %mark
  %b = add i32 %n, 100
  br label %join
join:
  %result = phi i32 [ %a, %low ], [ %b, %high ]
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

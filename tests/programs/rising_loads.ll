; A load rises past the stores that miss it, and no further.
;
; launch: --global 64
; argument: u32 data[1024] = i * i + 1
; argument: u32 shift = 12
; let: row = lambda i, k: data[i // 16 * 16 + k]
; let: late = lambda i: row(i, 4) * 5 + 1
; expect: data[i] = {0: row(i, 0) * 3, 4: row(i, 4) * 5, 8: late(i) * 7, 12: late(i)}.get(i % 16, data[i])
; has: global_load_dword.*\n.*global_load_dword

define amdgpu_kernel void @k(ptr addrspace(1) %data, i32 %shift) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr [16 x i32], ptr addrspace(1) %data, i32 %id
  %at4 = getelementptr i32, ptr addrspace(1) %row, i32 4
  %at8 = getelementptr i32, ptr addrspace(1) %row, i32 8
  %at12 = getelementptr i32, ptr addrspace(1) %row, i32 12
  %unknown = getelementptr i32, ptr addrspace(1) %row, i32 %shift
  %a = load i32, ptr addrspace(1) %row
  %a3 = mul i32 %a, 3
  store i32 %a3, ptr addrspace(1) %row
  %b = load i32, ptr addrspace(1) %at4
  %b5 = mul i32 %b, 5
  %late = add i32 %b5, 1
  store i32 %late, ptr addrspace(1) %unknown
  store i32 %b5, ptr addrspace(1) %at4
  %c = load i32, ptr addrspace(1) %at12
  %c7 = mul i32 %c, 7
  store i32 %c7, ptr addrspace(1) %at8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; A merged load goes where the first was, and a merged store where the last was. The two must not cross.
;
; launch: --global 64
; argument: u32 data[512] = i * i + 1
; let: row = lambda i, k: data[i // 8 * 8 + k]
; expect: data[i] = {0: 7, 1: i // 8, 7: 3 * row(i, 3) + ((i // 8 >> 16) + (row(i, 2) << 16))}.get(i % 8, data[i])

define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr [8 x i32], ptr addrspace(1) %data, i32 %id
  %at1 = getelementptr i32, ptr addrspace(1) %row, i32 1
  %at3 = getelementptr i32, ptr addrspace(1) %row, i32 3
  %at7 = getelementptr i32, ptr addrspace(1) %row, i32 7
  store i32 %id, ptr addrspace(1) %at1
  %third = load i32, ptr addrspace(1) %at3
  store i32 7, ptr addrspace(1) %row
  %pair = load i64, ptr addrspace(1) %at1, align 4
  %shifted = lshr i64 %pair, 16
  %middle = trunc i64 %shifted to i32
  %thrice = mul i32 %third, 3
  %sum = add i32 %thrice, %middle
  store i32 %sum, ptr addrspace(1) %at7
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

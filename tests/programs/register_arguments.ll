; Thirty-two words of arguments need no memory.
;
; launch: --global 64
; argument: u32 data[2048] = i * i
; expect: data[i] = data[i] + data[i ^ 31] if i % 32 < 16 else data[i]
; has: s_swappc_b64
; has: private_segment_fixed_size 0

define internal <16 x i32> @fold(<32 x i32> %values) noinline {
  %low = shufflevector <32 x i32> %values, <32 x i32> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5,
      i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %high = shufflevector <32 x i32> %values, <32 x i32> poison, <16 x i32> <i32 31, i32 30, i32 29, i32 28, i32 27,
      i32 26, i32 25, i32 24, i32 23, i32 22, i32 21, i32 20, i32 19, i32 18, i32 17, i32 16>
  %sum = add <16 x i32> %low, %high
  ret <16 x i32> %sum
}

define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr <32 x i32>, ptr addrspace(1) %data, i32 %id
  %values = load <32 x i32>, ptr addrspace(1) %row, align 4
  %sum = call <16 x i32> @fold(<32 x i32> %values)
  store <16 x i32> %sum, ptr addrspace(1) %row, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

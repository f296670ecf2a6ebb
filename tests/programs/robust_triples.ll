; clang's load of a vector of three, at the end of an array, is in bounds. A real load of four there is not.
;
; skip: llvm, which has no --robust
; skip: ref, which is run without the options
; options: --robust
; launch: --global 2
; argument: u32 out[4]
; expect: out[i] = [1 + 2 + 3, 1 + 2 + 3 + 4, 2 + 3 + 4, 0][i]

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %array = alloca [4 x i32], addrspace(5)
  store volatile <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(5) %array, align 4
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %id
  %padded = load <4 x i32>, ptr addrspace(5) %at, align 4
  %three = shufflevector <4 x i32> %padded, <4 x i32> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %of_three = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %three)
  %four = load <4 x i32>, ptr addrspace(5) %at, align 4
  %of_four = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %four)
  %first = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %second = getelementptr [2 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  store i32 %of_three, ptr addrspace(1) %first
  store i32 %of_four, ptr addrspace(1) %second
  ret void
}

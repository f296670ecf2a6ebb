; More arguments and results than there are registers for, through a callee with an array of its own.
;
; launch: --global 64
; argument: u64 data[1280] = i * 0x100000003
; expect: data[i] = data[i // 20 * 20 + 19 - i % 20] + data[i // 20 * 20 + i // 20 % 20]
; has: s_swappc_b64
; has: scratch_store_dword

define internal <20 x i64> @mirror(<20 x i64> %values, i32 %pick) noinline {
  %copy = alloca <20 x i64>, align 256, addrspace(5)
  store volatile <20 x i64> %values, ptr addrspace(5) %copy
  %at = getelementptr i64, ptr addrspace(5) %copy, i32 %pick
  %picked = load volatile i64, ptr addrspace(5) %at
  %one = insertelement <20 x i64> poison, i64 %picked, i32 0
  %all = shufflevector <20 x i64> %one, <20 x i64> poison, <20 x i32> zeroinitializer
  %mirrored = shufflevector <20 x i64> %values, <20 x i64> poison,
      <20 x i32> <i32 19, i32 18, i32 17, i32 16, i32 15, i32 14, i32 13, i32 12, i32 11, i32 10,
       i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  %sum = add <20 x i64> %mirrored, %all
  ret <20 x i64> %sum
}

define amdgpu_kernel void @k(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr [20 x i64], ptr addrspace(1) %data, i32 %id
  %values = load <20 x i64>, ptr addrspace(1) %row, align 8
  %pick = urem i32 %id, 20
  %result = call <20 x i64> @mirror(<20 x i64> %values, i32 %pick)
  store <20 x i64> %result, ptr addrspace(1) %row, align 8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; A vector is loaded and stored whole, shuffled, compared by element and indexed at run time.
;
; launch: --global 64
; argument: f32 out[256]
; argument: f32 rows[256] = i * 37 % 101 - 50
; let: row = lambda lane: rows[4 * lane : 4 * lane + 4]
; expect: out[i] = row(i // 4)[i // 4 % 4] if i % 4 == 2 else max(rows[i], rows[i ^ 3])
; has: global_load_dwordx4
; has: global_store_dwordx4

define amdgpu_kernel void @vectors(ptr addrspace(1) %out, ptr addrspace(1) %rows) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x float>, ptr addrspace(1) %rows, i32 %id
  %row = load <4 x float>, ptr addrspace(1) %from
  %reversed = shufflevector <4 x float> %row, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %greater = fcmp ogt <4 x float> %row, %reversed
  %largest = select <4 x i1> %greater, <4 x float> %row, <4 x float> %reversed
  %index = and i32 %id, 3
  %chosen = extractelement <4 x float> %row, i32 %index
  %result = insertelement <4 x float> %largest, float %chosen, i32 2
  %to = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %id
  store <4 x float> %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

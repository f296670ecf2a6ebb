; Elements that the mask leaves out are not touched: the last work-item's lie beyond the buffers.
; launch: --global 16
; argument: i32 x[62] = 3 * i
; argument: i32 y[62] = -1
; argument: i32 z[64] = -1
; expect: y[i] = x[i] + 1
; expect: z[i] = x[61 - i] if i < 62 else 7
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @masked(ptr addrspace(1) %x, ptr addrspace(1) %y, ptr addrspace(1) %z) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %id, 2
  %alone = insertelement <4 x i32> poison, i32 %first, i32 0
  %firsts = shufflevector <4 x i32> %alone, <4 x i32> poison, <4 x i32> zeroinitializer
  %indices = add <4 x i32> %firsts, <i32 0, i32 1, i32 2, i32 3>
  %mask = icmp ult <4 x i32> %indices, splat (i32 62)
  %from = getelementptr i32, ptr addrspace(1) %x, i32 %first
  %to = getelementptr i32, ptr addrspace(1) %y, i32 %first
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) %from, i32 4, <4 x i1> %mask, <4 x i32> poison)
  %more = add <4 x i32> %loaded, splat (i32 1)
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %more, ptr addrspace(1) %to, i32 4, <4 x i1> %mask)
  %reversed = sub <4 x i32> splat (i32 61), %indices
  %sources = getelementptr i32, ptr addrspace(1) %x, <4 x i32> %reversed
  %targets = getelementptr i32, ptr addrspace(1) %z, <4 x i32> %indices
  %found = call <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)> %sources, i32 4, <4 x i1> %mask, <4 x i32> splat (i32 7))
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %found, <4 x ptr addrspace(1)> %targets, i32 4, <4 x i1> splat (i1 true))
  ret void
}

; Pairs of 16-bit operations become packed instructions, whichever halves their sources are in.
;
; launch: --global 64
; argument: f16 out[256]
; argument: f16 x[256] = (i * 5 % 37 - 18) / 8
; argument: i16 words[256] = i * 517 - 30000
; let: a, b = lambda i: x[i & ~3 | i & 1], lambda i: x[i | 2]
; let: first = lambda i: max(a(i) - b(i ^ 1) * a(i), [1.0, -0.5][i & 1])
; let: second = lambda i: min(a(i | 1) * 2 - b(i), 3.0)
; expect: out[i] = (second if i & 2 else first)(i)
; expect: words[i] = words[i] if i & 2 else (words[i] + 3) * words[i ^ 3] - [1, 1000][i & 1]
; has: v_pk_fma_f16
; has: v_pk_max_f16
; has: v_pk_mul_lo_u16
; lacks: v_perm_b32

define amdgpu_kernel void @packed_pairs(ptr addrspace(1) %out, ptr addrspace(1) %x, ptr addrspace(1) %words) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <4 x half>, ptr addrspace(1) %x, i32 %id
  %four = load <4 x half>, ptr addrspace(1) %from
  %a = shufflevector <4 x half> %four, <4 x half> poison, <2 x i32> <i32 0, i32 1>
  %b = shufflevector <4 x half> %four, <4 x half> poison, <2 x i32> <i32 2, i32 3>
  %b.swapped = shufflevector <4 x half> %four, <4 x half> poison, <2 x i32> <i32 3, i32 2>
  %a.high = shufflevector <4 x half> %four, <4 x half> poison, <2 x i32> <i32 1, i32 1>
  %product = fmul contract <2 x half> %b.swapped, %a
  %less = fsub contract <2 x half> %a, %product
  %first = call <2 x half> @llvm.maxnum.v2f16(<2 x half> %less, <2 x half> <half 1.0, half -0.5>)
  %twice = fmul <2 x half> %a.high, <half 2.0, half 2.0>
  %gap = fsub <2 x half> %twice, %b
  %second = call <2 x half> @llvm.minnum.v2f16(<2 x half> %gap, <2 x half> <half 3.0, half 3.0>)
  %both = shufflevector <2 x half> %first, <2 x half> %second, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %to = getelementptr <4 x half>, ptr addrspace(1) %out, i32 %id
  store <4 x half> %both, ptr addrspace(1) %to

  %at = getelementptr <4 x i16>, ptr addrspace(1) %words, i32 %id
  %all = load <4 x i16>, ptr addrspace(1) %at
  %low = shufflevector <4 x i16> %all, <4 x i16> poison, <2 x i32> <i32 0, i32 1>
  %high = shufflevector <4 x i16> %all, <4 x i16> poison, <2 x i32> <i32 3, i32 2>
  %more = add <2 x i16> %low, <i16 3, i16 3>
  %scaled = mul <2 x i16> %more, %high
  %result = sub <2 x i16> %scaled, <i16 1, i16 1000>
  store <2 x i16> %result, ptr addrspace(1) %at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <2 x half> @llvm.maxnum.v2f16(<2 x half>, <2 x half>)
declare <2 x half> @llvm.minnum.v2f16(<2 x half>, <2 x half>)

; WMMA on floats and on bytes. Only the first wave multiplies bytes, so the second must skip that instruction,
; which ignores the execution mask.
;
; machines: gfx1100
; launch: --global 64 --local 64
; argument: f32 out[512]
; argument: f16 halves[1024] = i % 7 - 3
; argument: i32 sums[512] = i * 1000
; argument: f16 a[256] = (i * 5 % 9 - 4) / 2
; argument: f16 b[256] = i * 3 % 5 - 2
; argument: i8 bytes[256] = i * 37
; let: place = lambda i: (i % 8 * 2 + i // 128 % 2, i // 8 % 16)
; let: product = lambda p, q, row, column: sum(p[16 * row + k] * q[16 * column + k] for k in range(16))
; expect: out[i] = 2 * product(a, b, *place(i))
; expect: halves[i] = halves[i] + (product(a, b, *place(i // 2)) if i % 2 else 0)
; expect: sums[i] = sums[i] + (product(bytes, [v % 256 for v in bytes], *place(i)) if i < 256 else 0)
; has: v_wmma_f32_16x16x16_f16

define amdgpu_kernel void @matrix_products(ptr addrspace(1) %out, ptr addrspace(1) %halves, ptr addrspace(1) %sums,
                                           ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %bytes) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %line = and i32 %id, 15
  %row.from = getelementptr <16 x half>, ptr addrspace(1) %a, i32 %line
  %column.from = getelementptr <16 x half>, ptr addrspace(1) %b, i32 %line
  %row = load <16 x half>, ptr addrspace(1) %row.from
  %column = load <16 x half>, ptr addrspace(1) %column.from
  %once = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %row, <16 x half> %column, <8 x float> zeroinitializer)
  %twice = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half> %row, <16 x half> %column, <8 x float> %once)
  %to = getelementptr <8 x float>, ptr addrspace(1) %out, i32 %id
  store <8 x float> %twice, ptr addrspace(1) %to
  %halves.at = getelementptr <16 x half>, ptr addrspace(1) %halves, i32 %id
  %old = load <16 x half>, ptr addrspace(1) %halves.at
  %new = call <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half> %row, <16 x half> %column, <16 x half> %old, i1 true)
  store <16 x half> %new, ptr addrspace(1) %halves.at
  %bytes.from = getelementptr <4 x i32>, ptr addrspace(1) %bytes, i32 %line
  %factors = load <4 x i32>, ptr addrspace(1) %bytes.from
  %sums.at = getelementptr <8 x i32>, ptr addrspace(1) %sums, i32 %id
  %before = load <8 x i32>, ptr addrspace(1) %sums.at
  %is.first = icmp ult i32 %id, 32
  br i1 %is.first, label %multiply, label %done
multiply:
  %more = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8(i1 true, <4 x i32> %factors, i1 false, <4 x i32> %factors, <8 x i32> %before, i1 false)
  br label %done
done:
  %after = phi <8 x i32> [ %before, %entry ], [ %more, %multiply ]
  store <8 x i32> %after, ptr addrspace(1) %sums.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16(<16 x half>, <16 x half>, <8 x float>)
declare <16 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.tied(<16 x half>, <16 x half>, <16 x half>, i1)
declare <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8(i1, <4 x i32>, i1, <4 x i32>, <8 x i32>, i1)

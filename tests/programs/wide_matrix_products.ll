; In a wave of 64 a lane holds four sums. These multiply bfloats and nibbles, in a loop.
;
; machines: gfx1100-wave64
; options: --max-vgprs 48
; launch: --global 64
; argument: f32 out[256]
; argument: i32 sums[256]
; let: import struct
; let: factors = [(i * 5 % 9 - 4) / 2 for i in range(256)]
; let: nibbles = [signed(i * 7 + i // 16, 4) for i in range(256)]
; argument: u16 a[256] = struct.unpack("<2H", struct.pack("<f", factors[i]))[1]
; argument: u8 packed[128] = nibbles[2 * i] % 16 + 16 * nibbles[2 * i + 1]
; argument: i32 trips = 3
; let: product = lambda p, i: sum(p[16 * (i % 4 * 4 + i // 64) + k] * p[16 * (i // 4 % 16) + k] for k in range(16))
; expect: out[i] = trips * product(factors, i)
; expect: sums[i] = trips * product(nibbles, i)

define amdgpu_kernel void @wide_matrix_products(ptr addrspace(1) %out, ptr addrspace(1) %sums, ptr addrspace(1) %a,
                                                ptr addrspace(1) %packed, i32 %trips) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %line = and i32 %id, 15
  %row.from = getelementptr <16 x i16>, ptr addrspace(1) %a, i32 %line
  %row = load <16 x i16>, ptr addrspace(1) %row.from
  %nibbles.from = getelementptr <2 x i32>, ptr addrspace(1) %packed, i32 %line
  %nibbles = load <2 x i32>, ptr addrspace(1) %nibbles.from
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %floats = phi <4 x float> [ zeroinitializer, %entry ], [ %more.floats, %loop ]
  %integers = phi <4 x i32> [ zeroinitializer, %entry ], [ %more.integers, %loop ]
  %more.floats = call <4 x float> @llvm.amdgcn.wmma.f32.16x16x16.bf16.v4f32.v16i16(<16 x i16> %row, <16 x i16> %row, <4 x float> %floats)
  %more.integers = call <4 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4.v4i32.v2i32(i1 true, <2 x i32> %nibbles, i1 true, <2 x i32> %nibbles, <4 x i32> %integers, i1 true)
  %next = add i32 %trip, 1
  %again = icmp slt i32 %next, %trips
  br i1 %again, label %loop, label %done
done:
  %to = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %id
  store <4 x float> %more.floats, ptr addrspace(1) %to
  %sums.to = getelementptr <4 x i32>, ptr addrspace(1) %sums, i32 %id
  store <4 x i32> %more.integers, ptr addrspace(1) %sums.to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <4 x float> @llvm.amdgcn.wmma.f32.16x16x16.bf16.v4f32.v16i16(<16 x i16>, <16 x i16>, <4 x float>)
declare <4 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu4.v4i32.v2i32(i1, <2 x i32>, i1, <2 x i32>, <4 x i32>, i1)

; Dot products are one instruction where the target has it, and are expanded where it has not.
;
; machines: gfx906 gfx900 gfx1030 gfx1100 gfx1100-wave64
; skip: llvm, it refuses those that a target lacks
; launch: --global 64
; argument: u32 out[576]
; argument: u32 x[192] = random.Random(i).getrandbits(32) if i % 9 != 2 else 0x7fffff00
; let: parts = lambda w, bits, sign: [signed(w >> at, bits) if sign else (w >> at) % 2**bits for at in range(0, 32, bits)]
; let: dot = lambda n, bits, s, t: sum(map(math.prod, zip(parts(x[3 * n], bits, s), parts(x[3 * n + 1], bits, t))))
; let: saturated = lambda n, *how: max(-2**31, min(dot(n, *how) + signed(x[3 * n + 2], 32), 2**31 - 1))
; let: wrapped = lambda n, *how: dot(n, *how) + x[3 * n + 2]
; argument: f32 sums[64] = i - 20
; argument: f16 halves[256] = (i * 7 % 23 - 11) / 4
; let: ways = [(wrapped, 16, 0, 0), (saturated, 16, 1, 1), (wrapped, 8, 0, 0), (saturated, 8, 1, 1), (wrapped, 4, 1, 1)]
; let: ways += [(lambda *how: min(wrapped(*how), 2**32 - 1), 4, 0, 0), (saturated, 8, 1, 0), (wrapped, 4, 0, 1)]
; let: ways += [(lambda n: signed(x[3 * n], 16) * 2 + x[3 * n + 2],)]
; expect: out[i] = ways[i % 9][0](i // 9, *ways[i % 9][1:])
; expect: sums[i] = sums[i] + halves[4 * i] * halves[4 * i + 2] + halves[4 * i + 1] * halves[4 * i + 3]
; has: v_dot2_f32_f16
; has: v_dot4_i32_i8 .* clamp
; has: v_dot8_u32_u4

define amdgpu_kernel void @dot_products(ptr addrspace(1) %out, ptr addrspace(1) %x, ptr addrspace(1) %sums,
                                        ptr addrspace(1) %halves) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr [3 x i32], ptr addrspace(1) %x, i32 %id
  %three = load <3 x i32>, ptr addrspace(1) %from, align 4
  %a = extractelement <3 x i32> %three, i32 0
  %b = extractelement <3 x i32> %three, i32 1
  %c = extractelement <3 x i32> %three, i32 2
  %a.pair = bitcast i32 %a to <2 x i16>
  %b.pair = bitcast i32 %b to <2 x i16>
  %u2 = call i32 @llvm.amdgcn.udot2(<2 x i16> %a.pair, <2 x i16> %b.pair, i32 %c, i1 false)
  %s2 = call i32 @llvm.amdgcn.sdot2(<2 x i16> %a.pair, <2 x i16> %b.pair, i32 %c, i1 true)
  %u4 = call i32 @llvm.amdgcn.udot4(i32 %a, i32 %b, i32 %c, i1 false)
  %s4 = call i32 @llvm.amdgcn.sdot4(i32 %a, i32 %b, i32 %c, i1 true)
  %s8 = call i32 @llvm.amdgcn.sdot8(i32 %a, i32 %b, i32 %c, i1 false)
  %u8 = call i32 @llvm.amdgcn.udot8(i32 %a, i32 %b, i32 %c, i1 true)
  %su4 = call i32 @llvm.amdgcn.sudot4(i1 true, i32 %a, i1 false, i32 %b, i32 %c, i1 true)
  %us8 = call i32 @llvm.amdgcn.sudot8(i1 false, i32 %a, i1 true, i32 %b, i32 %c, i1 false)
  %twice = call i32 @llvm.amdgcn.sdot2(<2 x i16> %a.pair, <2 x i16> <i16 2, i16 0>, i32 %c, i1 false)
  %u2.to = getelementptr [9 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  store i32 %u2, ptr addrspace(1) %u2.to
  %s2.to = getelementptr [9 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  store i32 %s2, ptr addrspace(1) %s2.to
  %u4.to = getelementptr [9 x i32], ptr addrspace(1) %out, i32 %id, i32 2
  store i32 %u4, ptr addrspace(1) %u4.to
  %s4.to = getelementptr [9 x i32], ptr addrspace(1) %out, i32 %id, i32 3
  store i32 %s4, ptr addrspace(1) %s4.to
  %s8.to = getelementptr [9 x i32], ptr addrspace(1) %out, i32 %id, i32 4
  store i32 %s8, ptr addrspace(1) %s8.to
  %u8.to = getelementptr [9 x i32], ptr addrspace(1) %out, i32 %id, i32 5
  store i32 %u8, ptr addrspace(1) %u8.to
  %su4.to = getelementptr [9 x i32], ptr addrspace(1) %out, i32 %id, i32 6
  store i32 %su4, ptr addrspace(1) %su4.to
  %us8.to = getelementptr [9 x i32], ptr addrspace(1) %out, i32 %id, i32 7
  store i32 %us8, ptr addrspace(1) %us8.to
  %twice.to = getelementptr [9 x i32], ptr addrspace(1) %out, i32 %id, i32 8
  store i32 %twice, ptr addrspace(1) %twice.to
  %left.from = getelementptr [2 x <2 x half>], ptr addrspace(1) %halves, i32 %id, i32 0
  %right.from = getelementptr [2 x <2 x half>], ptr addrspace(1) %halves, i32 %id, i32 1
  %left = load <2 x half>, ptr addrspace(1) %left.from
  %right = load <2 x half>, ptr addrspace(1) %right.from
  %sum.at = getelementptr float, ptr addrspace(1) %sums, i32 %id
  %sum = load float, ptr addrspace(1) %sum.at
  %more = call float @llvm.amdgcn.fdot2(<2 x half> %left, <2 x half> %right, float %sum, i1 false)
  store float %more, ptr addrspace(1) %sum.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.udot2(<2 x i16>, <2 x i16>, i32, i1)
declare i32 @llvm.amdgcn.sdot2(<2 x i16>, <2 x i16>, i32, i1)
declare i32 @llvm.amdgcn.udot4(i32, i32, i32, i1)
declare i32 @llvm.amdgcn.sdot4(i32, i32, i32, i1)
declare i32 @llvm.amdgcn.udot8(i32, i32, i32, i1)
declare i32 @llvm.amdgcn.sdot8(i32, i32, i32, i1)
declare i32 @llvm.amdgcn.sudot4(i1, i32, i1, i32, i32, i1)
declare i32 @llvm.amdgcn.sudot8(i1, i32, i1, i32, i32, i1)
declare float @llvm.amdgcn.fdot2(<2 x half>, <2 x half>, float, i1)

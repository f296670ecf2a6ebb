; Forty-eight values for each lane stay live through a divergent loop, in 24 vector registers.
;
; launch: --global 64
; options: --max-vgprs 24
; argument: u32 rows[3072] = i * 2654435761
; let: step = lambda row: [(value * 3 + row[-1 - k]) for k, value in enumerate(row)]
; let: repeat = lambda row, times: repeat(step(row), times - 1) if times else row
; let: results = [repeat(rows[48 * lane : 48 * lane + 48], lane % 4 + 1) for lane in range(64)]
; expect: rows[i] = results[i // 48][i % 48]
; has: (scratch|buffer)_store
; lacks: \bv(2[4-9]|[3-9]\d)\b

define amdgpu_kernel void @spill_vectors(ptr addrspace(1) %rows) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %last = and i32 %id, 3
  %at = getelementptr [48 x i32], ptr addrspace(1) %rows, i32 %id
  %first = load <48 x i32>, ptr addrspace(1) %at, align 16
  br label %loop
loop:
  %row = phi <48 x i32> [ %first, %entry ], [ %next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  %reversed = shufflevector <48 x i32> %row, <48 x i32> poison, <48 x i32> <
      i32 47, i32 46, i32 45, i32 44, i32 43, i32 42, i32 41, i32 40, i32 39, i32 38, i32 37, i32 36,
      i32 35, i32 34, i32 33, i32 32, i32 31, i32 30, i32 29, i32 28, i32 27, i32 26, i32 25, i32 24,
      i32 23, i32 22, i32 21, i32 20, i32 19, i32 18, i32 17, i32 16, i32 15, i32 14, i32 13, i32 12,
      i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  %twice = add <48 x i32> %row, %row
  %thrice = add <48 x i32> %twice, %row
  %next = add <48 x i32> %thrice, %reversed
  %k.next = add i32 %k, 1
  %again = icmp ult i32 %k, %last
  br i1 %again, label %loop, label %done
done:
  store <48 x i32> %next, ptr addrspace(1) %at, align 16
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

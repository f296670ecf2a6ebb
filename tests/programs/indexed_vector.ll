; A vector is read and written at a uniform index while its old elements live on.
;
; machines: gfx1100 gfx900 gfx1030 gfx1030-wave64 gfx1100-wave64
; launch: --global 64
; argument: u32 data[512] = i * i + 3
; argument: i32 rounds = 13
; let: step = lambda v, r: [v[(3 * r + 1) % 8] * 5 + v[0] if k == r % 8 else v[k] for k in range(8)]
; let: after = lambda v, r: step(after(v, r - 1), r - 1) if r else v
; expect: data[i] = after(data[i // 8 * 8 :][:8], rounds)[i % 8] + after(data[i // 8 * 8 :][:8], rounds - 1)[i % 8]
; has: v_movrels_b32
; has: v_movreld_b32
; lacks: v_cndmask_b32

define amdgpu_kernel void @k(ptr addrspace(1) %data, i32 %rounds) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr <8 x i32>, ptr addrspace(1) %data, i32 %id
  %first = load <8 x i32>, ptr addrspace(1) %row, align 4
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = phi <8 x i32> [ %first, %entry ], [ %new, %loop ]
  %thrice = mul i32 %round, 3
  %beyond = add i32 %thrice, 1
  %from = and i32 %beyond, 7
  %to = and i32 %round, 7
  %picked = extractelement <8 x i32> %old, i32 %from
  %front = extractelement <8 x i32> %old, i32 0
  %scaled = mul i32 %picked, 5
  %element = add i32 %scaled, %front
  %new = insertelement <8 x i32> %old, i32 %element, i32 %to
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %rounds
  br i1 %again, label %loop, label %done
done:
  %both = add <8 x i32> %old, %new
  store <8 x i32> %both, ptr addrspace(1) %row, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

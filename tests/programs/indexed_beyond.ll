; Selects that work as an array keep their meaning where the index matches no element.
;
; machines: gfx1100 gfx1030 gfx1100-wave64
; launch: --global 64
; argument: u32 out[320]
; argument: u32 indexes[8] = [2, 4, 0, 0xffffffff, 3, 70000, 1, 2][i]
; argument: i32 count = 8
; let: read = lambda v, at: v[at] if at < 4 else v[0]
; let: step = lambda v, at: [v[1] if k == at else v[k] for k in range(4)] + [3 * v[4] + read(v, at)]
; let: after = lambda n, r: step(after(n, r - 1), indexes[r - 1]) if r else [n, n + 100, n, 7 * n, 1]
; expect: out[i] = after(i // 5, i // 5 % count + 1)[i % 5]
; has: v_movrels_b32
; has: v_movreld_b32

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(4) %indexes, i32 %count) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %more = add i32 %id, 100
  %sevenfold = mul i32 %id, 7
  %last = urem i32 %id, %count
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi i32 [ %id, %entry ], [ %new.a, %loop ]
  %b = phi i32 [ %more, %entry ], [ %new.b, %loop ]
  %c = phi i32 [ %id, %entry ], [ %new.c, %loop ]
  %d = phi i32 [ %sevenfold, %entry ], [ %new.d, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %new.sum, %loop ]
  %from = getelementptr i32, ptr addrspace(4) %indexes, i32 %round
  %at = load i32, ptr addrspace(4) %from
  %is0 = icmp eq i32 %at, 0
  %is1 = icmp eq i32 %at, 1
  %is2 = icmp eq i32 %at, 2
  %is3 = icmp eq i32 %at, 3
  %read1 = select i1 %is1, i32 %b, i32 %a
  %read2 = select i1 %is2, i32 %c, i32 %read1
  %read = select i1 %is3, i32 %d, i32 %read2
  %written = call i32 @llvm.umax.i32(i32 %b, i32 %more)
  %new.a = select i1 %is0, i32 %written, i32 %a
  %new.b = select i1 %is1, i32 %written, i32 %b
  %new.c = select i1 %is2, i32 %written, i32 %c
  %new.d = select i1 %is3, i32 %written, i32 %d
  %thrice = mul i32 %sum, 3
  %new.sum = add i32 %thrice, %read
  %next = add i32 %round, 1
  %again = icmp ult i32 %round, %last
  br i1 %again, label %loop, label %done
done:
  %row = getelementptr [5 x i32], ptr addrspace(1) %out, i32 %id
  %with.a = insertelement <5 x i32> poison, i32 %new.a, i32 0
  %with.b = insertelement <5 x i32> %with.a, i32 %new.b, i32 1
  %with.c = insertelement <5 x i32> %with.b, i32 %new.c, i32 2
  %with.d = insertelement <5 x i32> %with.c, i32 %new.d, i32 3
  %all = insertelement <5 x i32> %with.d, i32 %new.sum, i32 4
  store <5 x i32> %all, ptr addrspace(1) %row, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.umax.i32(i32, i32)

; RDNA's ways to read within and between rows of sixteen lanes. Lane 5 of each 32 is not active.
;
; machines: gfx1030 gfx1100 gfx1030-wave64 gfx1100-wave64
; launch: --global 64
; argument: u32 out[320]
; let: pick = lambda lane: 0x0f1e2d3c4b5a6978 >> 4 * (lane % 16) & 15
; let: read = lambda lane, otherwise: otherwise if lane % 32 == 5 else 100 + lane
; let: within = lambda n: read(n & 48 | pick(n), n)
; let: across = lambda n: read((n & 48 ^ 16) | pick(n), 0)
; let: eights = lambda n: read(n & 56 | 0o01234567 >> 3 * (n % 8) & 7, 0)
; let: ways = [within, across, eights, lambda n: read(n & 48 | 3, n), lambda n: read(n ^ 9, n)]
; expect: out[i] = 0 if i // 5 % 32 == 5 else ways[i % 5](i // 5)

define amdgpu_kernel void @row_permutes(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = and i32 %id, 31
  %sits.out = icmp eq i32 %lane, 5
  br i1 %sits.out, label %done, label %ask
ask:
  %value = add i32 %id, 100
  %within = call i32 @llvm.amdgcn.permlane16.i32(i32 %id, i32 %value, i32 u0x4b5a6978, i32 u0x0f1e2d3c, i1 0, i1 0)
  %across = call i32 @llvm.amdgcn.permlanex16.i32(i32 %id, i32 %value, i32 u0x4b5a6978, i32 u0x0f1e2d3c, i1 0, i1 1)
  %eights = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %value, i32 342391)
  %shared = call i32 @llvm.amdgcn.update.dpp.i32(i32 %id, i32 %value, i32 u0x153, i32 15, i32 15, i1 0)
  %masked = call i32 @llvm.amdgcn.update.dpp.i32(i32 %id, i32 %value, i32 u0x169, i32 15, i32 15, i1 0)
  %within.to = getelementptr [5 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  store i32 %within, ptr addrspace(1) %within.to
  %across.to = getelementptr [5 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  store i32 %across, ptr addrspace(1) %across.to
  %eights.to = getelementptr [5 x i32], ptr addrspace(1) %out, i32 %id, i32 2
  store i32 %eights, ptr addrspace(1) %eights.to
  %shared.to = getelementptr [5 x i32], ptr addrspace(1) %out, i32 %id, i32 3
  store i32 %shared, ptr addrspace(1) %shared.to
  %masked.to = getelementptr [5 x i32], ptr addrspace(1) %out, i32 %id, i32 4
  store i32 %masked, ptr addrspace(1) %masked.to
  br label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.permlane16.i32(i32, i32, i32, i32, i1, i1)
declare i32 @llvm.amdgcn.permlanex16.i32(i32, i32, i32, i32, i1, i1)
declare i32 @llvm.amdgcn.mov.dpp8.i32(i32, i32)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)

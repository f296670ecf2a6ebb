; Four workgroups contend for the same words. The float addition and the byte need compare-and-swap loops.
;
; launch: --global 256 --local 64
; argument: u32 tickets[256]
; argument: u32 counter[1]
; argument: i64 lowest[1] = 5
; argument: f32 total[1] = 0.5
; argument: u8 bytes[4] = 10 * i
; check: sorted(after.tickets) == list(range(256))
; expect: counter[i] = 256
; expect: lowest[i] = -255 << 32
; expect: total[i] = 0.5 + sum(range(256))
; expect: bytes[i] = bytes[i] + 3 * 64

define amdgpu_kernel void @atomics(ptr addrspace(1) %tickets, ptr addrspace(1) %counter, ptr addrspace(1) %lowest,
                                   ptr addrspace(1) %total, ptr addrspace(1) %bytes) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %base = shl i32 %group, 6
  %id = add i32 %base, %item
  %ticket = atomicrmw add ptr addrspace(1) %counter, i32 1 monotonic
  %to = getelementptr i32, ptr addrspace(1) %tickets, i32 %id
  store i32 %ticket, ptr addrspace(1) %to
  %wide = zext i32 %id to i64
  %negative = mul i64 %wide, -4294967296
  %unused.min = atomicrmw min ptr addrspace(1) %lowest, i64 %negative seq_cst
  %real = uitofp i32 %id to float
  %unused.sum = atomicrmw fadd ptr addrspace(1) %total, float %real monotonic
  %which = and i32 %id, 3
  %byte = getelementptr i8, ptr addrspace(1) %bytes, i32 %which
  %unused.byte = atomicrmw add ptr addrspace(1) %byte, i8 3 monotonic
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()

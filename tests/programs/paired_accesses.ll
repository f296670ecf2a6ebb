; Accesses to workgroup memory through one address go in pairs, but never past an access that may overlap them.
;
; launch: --global 64 --local 64
; argument: u64 out[256]
; argument: u32 same = 0
; let: word = lambda n: [3 * n + 1 + 1000 * (5 * n), 7 * n + 1000 * (11 * n), 5 * n + 1000 * 7 * n]
; expect: out[i] = [*word(i // 4), (i // 4 << 40) + 3 * (i // 4 + 9)][i % 4]
; has: ds_write2_b32 .* offset1:
; has: ds_read2_b32 .* offset1:
; has: ds_write2st64_b64
; has: ds_read2st64_b64

@words = internal addrspace(3) global [256 x i32] undef
@longs = internal addrspace(3) global [1024 x i64] undef

define amdgpu_kernel void @paired_accesses(ptr addrspace(1) %out, i32 %same) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext i32 %id to i64
  %first = getelementptr [4 x i32], ptr addrspace(3) @words, i32 %id
  %third = getelementptr i32, ptr addrspace(3) %first, i32 2
  %hidden_first = getelementptr i32, ptr addrspace(3) %first, i32 %same
  %near = getelementptr i64, ptr addrspace(3) @longs, i32 %id
  %far = getelementptr i64, ptr addrspace(3) %near, i32 512
  %times3 = mul i32 %id, 3
  %a = add i32 %times3, 1
  %b = mul i32 %id, 5
  %c = mul i32 %id, 7
  %d = mul i32 %id, 11
  %e = shl i64 %wide, 40
  %f = add i64 %wide, 9
  store i32 %a, ptr addrspace(3) %first
  store i32 %b, ptr addrspace(3) %third
  store i64 %e, ptr addrspace(3) %near
  store i64 %f, ptr addrspace(3) %far
  fence syncscope("workgroup") acq_rel
  %a1 = load i32, ptr addrspace(3) %first
  %b1 = load i32, ptr addrspace(3) %third
  %e1 = load i64, ptr addrspace(3) %near
  %f1 = load i64, ptr addrspace(3) %far
  fence syncscope("workgroup") acq_rel
  ; A load between two stores.
  store i32 %c, ptr addrspace(3) %first
  %c1 = load i32, ptr addrspace(3) %hidden_first
  store i32 %d, ptr addrspace(3) %third
  fence syncscope("workgroup") acq_rel
  ; A store between two loads.
  %d1 = load i32, ptr addrspace(3) %third
  store i32 %b, ptr addrspace(3) %hidden_first
  %b2 = load i32, ptr addrspace(3) %first
  %row = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id
  call void @put(ptr addrspace(1) %row, i32 0, i32 %a1, i32 %b1)
  call void @put(ptr addrspace(1) %row, i32 1, i32 %c1, i32 %d1)
  call void @put(ptr addrspace(1) %row, i32 2, i32 %b2, i32 %c1)
  %f3 = mul i64 %f1, 3
  %long = add i64 %e1, %f3
  %last = getelementptr i64, ptr addrspace(1) %row, i32 3
  store i64 %long, ptr addrspace(1) %last
  ret void
}

define internal void @put(ptr addrspace(1) %row, i32 %index, i32 %ones, i32 %thousands) alwaysinline {
  %scaled = mul i32 %thousands, 1000
  %sum = add i32 %ones, %scaled
  %wide = zext i32 %sum to i64
  %at = getelementptr i64, ptr addrspace(1) %row, i32 %index
  store i64 %wide, ptr addrspace(1) %at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

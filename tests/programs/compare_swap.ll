; Exactly one of the lanes that try to claim a word of workgroup memory gets it, and the rest see who did.
;
; launch: --global 128 --local 128
; argument: i32 seen[128]
; check: all(after.seen[word::4].count(-2) == 1 for word in range(4))
; check: all(owner == -2 or after.seen[owner] == -2 and owner % 4 == i % 4 for i, owner in enumerate(after.seen))

@owners = internal addrspace(3) global [4 x i32] undef

define amdgpu_kernel void @compare_swap(ptr addrspace(1) %seen) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %which = and i32 %id, 3
  %word = getelementptr i32, ptr addrspace(3) @owners, i32 %which
  store atomic i32 -1, ptr addrspace(3) %word monotonic, align 4
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %pair = cmpxchg ptr addrspace(3) %word, i32 -1, i32 %id acq_rel monotonic
  %owner = extractvalue { i32, i1 } %pair, 0
  %won = extractvalue { i32, i1 } %pair, 1
  %result = select i1 %won, i32 -2, i32 %owner
  %to = getelementptr i32, ptr addrspace(1) %seen, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()

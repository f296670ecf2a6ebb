; An atomic on the last byte of workgroup memory, whose size is not a multiple of four.
;
; skip: llvm, which declares five bytes and then takes eight
; launch: --global 40
; argument: u32 out[40]
; expect: out[i] = 3 * 40

@bytes = internal addrspace(3) global [5 x i8] undef, align 4

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %last = getelementptr i8, ptr addrspace(3) @bytes, i32 4
  store i8 0, ptr addrspace(3) %last
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  %old = atomicrmw add ptr addrspace(3) %last, i8 3 syncscope("workgroup") seq_cst
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %total = load i8, ptr addrspace(3) %last
  %wide = zext i8 %total to i32
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %wide, ptr addrspace(1) %slot
  ret void
}

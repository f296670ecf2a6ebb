; A function two calls down uses ids, the workgroup's size, workgroup memory and a barrier.
;
; launch: --global 256 --local 128
; argument: u32 out[256]
; expect: out[i] = (127 - i % 128) * 3 + i // 128 * 1000 + 128 + i % 128

@shared = internal addrspace(3) global [128 x i32] undef
@own = internal addrspace(3) global [128 x i32] undef, align 64

define internal i32 @exchange(i32 %value) noinline {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %value, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %other = sub i32 127, %id
  %theirs = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %got = load i32, ptr addrspace(3) %theirs
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %thousands = mul i32 %group, 1000
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %hidden, i32 12
  %size = load i16, ptr addrspace(4) %field
  %wide = zext i16 %size to i32
  %sum = add i32 %got, %thousands
  %total = add i32 %sum, %wide
  ret i32 %total
}

define internal i32 @triple(i32 %value) noinline {
  %three = mul i32 %value, 3
  %result = call i32 @exchange(i32 %three)
  ret i32 %result
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %mine = getelementptr i32, ptr addrspace(3) @own, i32 %id
  store volatile i32 %id, ptr addrspace(3) %mine
  %result = call i32 @triple(i32 %id)
  %kept = load volatile i32, ptr addrspace(3) %mine
  %total = add i32 %result, %kept
  %slot = getelementptr [128 x i32], ptr addrspace(1) %out, i32 %group, i32 %id
  store i32 %total, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
declare void @llvm.amdgcn.s.barrier()

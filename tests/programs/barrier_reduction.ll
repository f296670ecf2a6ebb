; Four waves sum their values in workgroup memory, with a barrier in a loop beside a divergent branch.
;
; launch: --global 512 --local 256
; argument: u32 sums[2]
; argument: u32 terms[512] = i * i * 7919
; expect: sums[i] = sum(terms[256 * i : 256 * i + 256])
; has: s_barrier
; has: ds_read

@partial = internal addrspace(3) global [256 x i32] undef

define amdgpu_kernel void @barrier_reduction(ptr addrspace(1) %sums, ptr addrspace(1) %terms) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %from = getelementptr [256 x i32], ptr addrspace(1) %terms, i32 %group, i32 %id
  %term = load i32, ptr addrspace(1) %from
  %mine = getelementptr i32, ptr addrspace(3) @partial, i32 %id
  store i32 %term, ptr addrspace(3) %mine
  br label %loop
loop:
  %stride = phi i32 [ 128, %entry ], [ %half, %next ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %works = icmp ult i32 %id, %stride
  br i1 %works, label %add, label %next
add:
  %other = getelementptr i32, ptr addrspace(3) %mine, i32 %stride
  %a = load i32, ptr addrspace(3) %mine
  %b = load i32, ptr addrspace(3) %other
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(3) %mine
  br label %next
next:
  %half = lshr i32 %stride, 1
  %again = icmp ne i32 %half, 0
  br i1 %again, label %loop, label %after
after:
  %first = icmp eq i32 %id, 0
  br i1 %first, label %report, label %done
report:
  %total = load i32, ptr addrspace(3) @partial
  %to = getelementptr i32, ptr addrspace(1) %sums, i32 %group
  store i32 %total, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare void @llvm.amdgcn.s.barrier()

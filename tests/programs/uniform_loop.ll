; A loop that every lane runs alike needs neither the execution mask nor vector loads.
;
; launch: --global 64
; argument: u32 out[64]
; argument: u32 terms[16] = i * i + 1
; argument: u32 n = 11
; expect: out[i] = sum(terms[:n]) + i
; has: s_cbranch_scc
; lacks: exec
; lacks: global_load

define amdgpu_kernel void @uniform_loop(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias readonly %terms, i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %from = getelementptr i32, ptr addrspace(1) %terms, i32 %k
  %term = load i32, ptr addrspace(1) %from
  %sum.next = add i32 %sum, %term
  %k.next = add i32 %k, 1
  %again = icmp ult i32 %k.next, %n
  br i1 %again, label %loop, label %done
done:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %result = add i32 %sum.next, %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

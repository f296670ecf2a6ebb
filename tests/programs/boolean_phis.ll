; A boolean that some lanes change on each trip must keep its value in the others.
;
; launch: --global 64
; argument: u8 out[64]
; argument: u32 words[64] = i * 2654435761 >> 12
; expect: out[i] = words[i].bit_count() % 2

define amdgpu_kernel void @boolean_phis(ptr addrspace(1) %out, ptr addrspace(1) %words) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %words, i32 %id
  %to = getelementptr i8, ptr addrspace(1) %out, i32 %id
  %word = load i32, ptr addrspace(1) %from
  br label %loop
loop:
  %rest = phi i32 [ %word, %entry ], [ %rest.next, %next ]
  %parity = phi i1 [ false, %entry ], [ %parity.next, %next ]
  %set = trunc i32 %rest to i1
  br i1 %set, label %flip, label %next
flip:
  %flipped = xor i1 %parity, true
  store volatile i8 9, ptr addrspace(1) %to
  br label %next
next:
  %parity.next = phi i1 [ %flipped, %flip ], [ %parity, %loop ]
  %rest.next = lshr i32 %rest, 1
  %again = icmp ne i32 %rest.next, 0
  br i1 %again, label %loop, label %done
done:
  %result = zext i1 %parity.next to i8
  store i8 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; Phis that read one another take their values all at once, in scalar and in vector registers.
;
; launch: --global 64
; argument: u32 out[64]
; argument: u32 n = 5
; expect: out[i] = [i, i + 100, i + 200][n % 3] * [n, 3][n % 2]

define amdgpu_kernel void @rotating_phis(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %b.first = add i32 %id, 100
  %c.first = add i32 %id, 200
  br label %loop
loop:
  %a = phi i32 [ %id, %entry ], [ %b, %loop ]
  %b = phi i32 [ %b.first, %entry ], [ %c, %loop ]
  %c = phi i32 [ %c.first, %entry ], [ %a, %loop ]
  %p = phi i32 [ %n, %entry ], [ %q, %loop ]
  %q = phi i32 [ 3, %entry ], [ %p, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  %k.next = add i32 %k, 1
  %again = icmp ult i32 %k, %n
  br i1 %again, label %loop, label %done
done:
  %result = mul i32 %a, %p
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; A number and a boolean that are uniform inside a loop differ after it, because lanes leave at different times.
;
; launch: --global 100 --local 100
; argument: i32 out[100]
; let: root = lambda n: math.isqrt(n - 1) + 1 if n else 0
; expect: out[i] = -7 * root(i) if root(i) % 2 else 7 * root(i)

define amdgpu_kernel void @divergent_exit(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  %odd = phi i1 [ false, %entry ], [ %even, %loop ]
  %even = xor i1 %odd, true
  %k.next = add i32 %k, 1
  %square = mul i32 %k, %k
  %again = icmp ult i32 %square, %id
  br i1 %again, label %loop, label %done
done:
  %factor = select i1 %odd, i32 -7, i32 7
  %result = mul i32 %k, %factor
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; Finds the first a and b below 10 whose product is the id. One jump leaves both loops, and one only the inner.
;
; launch: --global 128 --local 128
; argument: i32 out[128]
; expect: out[i] = next((10 * a + b for a in range(1, 10) for b in range(1, 10) if a * b == i), -1)

define amdgpu_kernel void @nested_exits(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br label %outer
outer:
  %a = phi i32 [ 1, %entry ], [ %a.next, %outer.next ]
  br label %inner
inner:
  %b = phi i32 [ 1, %outer ], [ %b.next, %inner.next ]
  %product = mul i32 %a, %b
  %equal = icmp eq i32 %product, %id
  br i1 %equal, label %found, label %compare
compare:
  %past = icmp ugt i32 %product, %id
  br i1 %past, label %outer.next, label %inner.next
inner.next:
  %b.next = add i32 %b, 1
  %more.b = icmp ult i32 %b.next, 10
  br i1 %more.b, label %inner, label %outer.next
outer.next:
  %a.next = add i32 %a, 1
  %more.a = icmp ult i32 %a.next, 10
  br i1 %more.a, label %outer, label %none
found:
  %tens = mul i32 %a, 10
  %result = add i32 %tens, %b
  store i32 %result, ptr addrspace(1) %to
  ret void
none:
  store i32 -1, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; Recursion to a different depth in each lane, with values that live across both calls.
;
; launch: --global 100
; argument: u32 out[100]
; let: fibonacci = lambda n: n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
; expect: out[i] = fibonacci(i % 13) + i
; has: s_swappc_b64

define internal i32 @fibonacci(i32 %n) {
entry:
  %small = icmp ult i32 %n, 2
  br i1 %small, label %stop, label %go
stop:
  ret i32 %n
go:
  %one = sub i32 %n, 1
  %two = sub i32 %n, 2
  %a = call i32 @fibonacci(i32 %one)
  %b = call i32 @fibonacci(i32 %two)
  %sum = add i32 %a, %b
  ret i32 %sum
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %n = urem i32 %id, 13
  %value = call i32 @fibonacci(i32 %n)
  %total = add i32 %value, %id
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %total, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

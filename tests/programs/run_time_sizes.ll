; Each trip allocates a new node, and a callee allocates an array above them all. Nothing is overwritten.
;
; skip: llvm, which has no allocas of run-time size
; launch: --global 64
; argument: u32 out[64]
; argument: u32 words = 5
; expect: out[i] = sum(k * k + 77 for k in range(i % 7 + 1))

define internal i32 @scribble(i32 %words) {
  %array = alloca i32, i32 %words, align 16, addrspace(5)
  %bytes = shl i32 %words, 2
  call void @llvm.memset.p5.i32(ptr addrspace(5) %array, i8 77, i32 %bytes, i1 true)
  %byte = load volatile i8, ptr addrspace(5) %array
  %wide = zext i8 %byte to i32
  ret i32 %wide
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %words) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %last = urem i32 %id, 7
  br label %push
push:
  %k = phi i32 [ 0, %entry ], [ %next, %push ]
  %below = phi ptr addrspace(5) [ addrspacecast (ptr null to ptr addrspace(5)), %entry ], [ %node, %push ]
  %node = alloca i32, i32 %words, addrspace(5)
  store ptr addrspace(5) %below, ptr addrspace(5) %node
  %extra = call i32 @scribble(i32 %words)
  %square = mul i32 %k, %k
  %value = add i32 %square, %extra
  %field = getelementptr i32, ptr addrspace(5) %node, i32 4
  store i32 %value, ptr addrspace(5) %field
  %next = add i32 %k, 1
  %more = icmp ult i32 %k, %last
  br i1 %more, label %push, label %pop
pop:
  %at = phi ptr addrspace(5) [ %node, %push ], [ %link, %pop ]
  %sum = phi i32 [ 0, %push ], [ %total, %pop ]
  %link = load ptr addrspace(5), ptr addrspace(5) %at
  %place = getelementptr i32, ptr addrspace(5) %at, i32 4
  %item = load i32, ptr addrspace(5) %place
  %total = add i32 %sum, %item
  %ended = icmp eq ptr addrspace(5) %link, addrspacecast (ptr null to ptr addrspace(5))
  br i1 %ended, label %done, label %pop
done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %total, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.memset.p5.i32(ptr addrspace(5), i8, i32, i1)

; Each lane calls the function that a table gives it. The results come back as a structure with a boolean in it.
;
; launch: --global 96
; argument: u64 out[96]
; expect: out[i] = [i + 1000, i * i, i << 33][i % 3] + (7 if i % 3 == 1 and i > 40 else 0)

@table = internal addrspace(1) global [3 x ptr] [ptr @offset, ptr @square, ptr @raise]

define internal { i1, i64 } @offset(i32 %x) {
  %sum = add i32 %x, 1000
  %wide = zext i32 %sum to i64
  %both = insertvalue { i1, i64 } zeroinitializer, i64 %wide, 1
  ret { i1, i64 } %both
}

define internal { i1, i64 } @square(i32 %x) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %product = mul i32 %x, %id
  %wide = zext i32 %product to i64
  %large = icmp ugt i32 %x, 40
  %first = insertvalue { i1, i64 } poison, i1 %large, 0
  %both = insertvalue { i1, i64 } %first, i64 %wide, 1
  ret { i1, i64 } %both
}

define internal { i1, i64 } @raise(i32 %x) {
  %wide = zext i32 %x to i64
  %high = shl i64 %wide, 33
  %both = insertvalue { i1, i64 } zeroinitializer, i64 %high, 1
  ret { i1, i64 } %both
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %which = urem i32 %id, 3
  %entry = getelementptr ptr, ptr addrspace(1) @table, i32 %which
  %target = load volatile ptr, ptr addrspace(1) %entry
  %both = call { i1, i64 } %target(i32 %id)
  %flag = extractvalue { i1, i64 } %both, 0
  %value = extractvalue { i1, i64 } %both, 1
  %bonus = select i1 %flag, i64 7, i64 0
  %total = add i64 %value, %bonus
  %slot = getelementptr i64, ptr addrspace(1) %out, i32 %id
  store i64 %total, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; A loop that lanes leave at different times steps its pointers, but not one whose index wraps.
;
; launch: --global 64 --local 64
; argument: u32 out[64]
; argument: u32 data[1024] = i * i + 7
; argument: i32 stride = -3
; let: term = lambda n, k: data[500 + n - 3 * k] + 3 * data[503 + n - 3 * k] + 5 * data[k] + data[9 - k]
; expect: out[i] = sum(term(i, k) for k in range(i % 5 + 1)) + 11 * data[500 + i - 3 * (i % 5)]
; has: v_addc_co_u32

define amdgpu_kernel void @stepped_pointers(ptr addrspace(1) %out, ptr addrspace(1) %data, i32 %stride) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %start = add i32 %id, 500
  %last = urem i32 %id, 5
  %minus_one = add i32 %stride, 2
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next_k, %loop ]
  %at = phi i32 [ %start, %entry ], [ %next_at, %loop ]
  %wrapping = phi i32 [ 9, %entry ], [ %next_wrapping, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %here = getelementptr i32, ptr addrspace(1) %data, i32 %at
  %a = load i32, ptr addrspace(1) %here
  %behind = sub nsw i32 %at, %stride
  %there = getelementptr i32, ptr addrspace(1) %data, i32 %behind
  %b = load i32, ptr addrspace(1) %there
  %k_wide = zext i32 %k to i64
  %shared = getelementptr i32, ptr addrspace(1) %data, i64 %k_wide
  %c = load i32, ptr addrspace(1) %shared
  %wrapping_wide = zext i32 %wrapping to i64
  %wrapped = getelementptr i32, ptr addrspace(1) %data, i64 %wrapping_wide
  %d = load i32, ptr addrspace(1) %wrapped
  %b3 = mul i32 %b, 3
  %c5 = mul i32 %c, 5
  %ab = add i32 %a, %b3
  %abc = add i32 %ab, %c5
  %abcd = add i32 %abc, %d
  %total = add i32 %sum, %abcd
  %next_wrapping = add i32 %wrapping, %minus_one
  %next_k = add nuw i32 %k, 1
  %next_at = add nsw i32 %at, %stride
  %done = icmp eq i32 %k, %last
  br i1 %done, label %exit, label %loop
exit:
  %again = load volatile i32, ptr addrspace(1) %here
  %again11 = mul i32 %again, 11
  %result = add i32 %total, %again11
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

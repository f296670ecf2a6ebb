; A loop down a column steps its pointer by the product of two strides.
;
; launch: --global 64 --local 64
; argument: u32 out[64]
; argument: u32 data[2048] = i * i + 7
; argument: i32 width = -70
; argument: i32 rows = 20
; expect: out[i] = sum(data[1900 + i + width * k] for k in range(3, rows, 2))
; lacks: ^\.L.*:\n(\t.*\n)*\ts_mul_i32.*\n(\t.*\n)*\ts_cbranch

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %data, i32 %width, i32 %rows) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %column = add i32 %id, 1900
  br label %loop
loop:
  %k = phi i32 [ 3, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %row = mul nsw i32 %width, %k
  %index = add nsw i32 %row, %column
  %from = getelementptr i32, ptr addrspace(1) %data, i32 %index
  %term = load i32, ptr addrspace(1) %from
  %total = add i32 %sum, %term
  %next = add nsw i32 %k, 2
  %again = icmp slt i32 %next, %rows
  br i1 %again, label %loop, label %done
done:
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %total, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

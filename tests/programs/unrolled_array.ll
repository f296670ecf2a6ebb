; Loops over a small private array are unrolled before its index would become selects.
;
; launch: --global 64
; argument: u32 data[1024] = i * i + 1
; expect: data[i] = data[i ^ 15] * 3 + (i ^ 15) % 16
; lacks: v_cndmask|scratch_(load|store)|s_cbranch

define amdgpu_kernel void @k(ptr addrspace(1) %data) {
entry:
  %cells = alloca [16 x i32], align 4, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr [16 x i32], ptr addrspace(1) %data, i32 %id
  br label %read
read:
  %k = phi i32 [ 0, %entry ], [ %next.k, %read ]
  %from = getelementptr i32, ptr addrspace(1) %row, i32 %k
  %value = load i32, ptr addrspace(1) %from
  %thrice = mul i32 %value, 3
  %kept = add i32 %thrice, %k
  %cell = getelementptr i32, ptr addrspace(5) %cells, i32 %k
  store i32 %kept, ptr addrspace(5) %cell
  %next.k = add i32 %k, 1
  %reads = icmp ult i32 %next.k, 16
  br i1 %reads, label %read, label %write
write:
  %j = phi i32 [ 0, %read ], [ %next.j, %write ]
  %mirrored = sub i32 15, %j
  %other = getelementptr i32, ptr addrspace(5) %cells, i32 %mirrored
  %result = load i32, ptr addrspace(5) %other
  %to = getelementptr i32, ptr addrspace(1) %row, i32 %j
  store i32 %result, ptr addrspace(1) %to
  %next.j = add i32 %j, 1
  %writes = icmp ult i32 %next.j, 16
  br i1 %writes, label %write, label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; Each lane counts its word's hexadecimal digits in a private array that it indexes at run time.
;
; launch: --global 128 --local 128
; argument: u16 counts[2048]
; argument: u64 words[128] = i * 0x9e3779b97f4a7c15
; expect: counts[i] = f"{words[i // 16]:016x}".count(f"{i % 16:x}")

define amdgpu_kernel void @private_histogram(ptr addrspace(1) %counts, ptr addrspace(1) %words) {
entry:
  %bins = alloca [16 x i16], align 4, addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %bins, i8 0, i32 32, i1 false)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i64, ptr addrspace(1) %words, i32 %id
  %word = load i64, ptr addrspace(1) %from
  br label %loop
loop:
  %shift = phi i64 [ 0, %entry ], [ %shift.next, %loop ]
  %rest = lshr i64 %word, %shift
  %digit = and i64 %rest, 15
  %bin = getelementptr i16, ptr addrspace(5) %bins, i64 %digit
  %old = load i16, ptr addrspace(5) %bin
  %new = add i16 %old, 1
  store i16 %new, ptr addrspace(5) %bin
  %shift.next = add i64 %shift, 4
  %again = icmp ult i64 %shift.next, 64
  br i1 %again, label %loop, label %done
done:
  %to = getelementptr [16 x i16], ptr addrspace(1) %counts, i32 %id
  call void @llvm.memcpy.p1.p5.i32(ptr addrspace(1) align 4 %to, ptr addrspace(5) align 4 %bins, i32 32, i1 false)
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.memset.p5.i32(ptr addrspace(5), i8, i32, i1)
declare void @llvm.memcpy.p1.p5.i32(ptr addrspace(1), ptr addrspace(5), i32, i1)

; Each work-item counts the steps that take its number to 1, when a step halves an even number and turns an odd n
; into 3n + 1. The lanes of a wave leave the loop at different times.
;
; launch: --global 32
; argument: u32 steps[32]
; argument: u32 first = 1
; let: count = lambda n: 0 if n == 1 else 1 + count(3 * n + 1 if n % 2 else n // 2)
; expect: steps[i] = count(first + i)

define amdgpu_kernel void @collatz(ptr addrspace(1) %steps, i32 %first) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %start = add i32 %first, %id
  br label %test

test:
  %n = phi i32 [ %start, %entry ], [ %next, %step ]
  %count = phi i32 [ 0, %entry ], [ %more, %step ]
  %finished = icmp ule i32 %n, 1
  br i1 %finished, label %done, label %step

step:
  %odd = trunc i32 %n to i1
  %half = lshr i32 %n, 1
  %triple = mul i32 %n, 3
  %grown = add i32 %triple, 1
  %next = select i1 %odd, i32 %grown, i32 %half
  %more = add i32 %count, 1
  br label %test

done:
  %slot = getelementptr i32, ptr addrspace(1) %steps, i32 %id
  store i32 %count, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; What two arms of a loop both compute is lifted out once, and neighbouring private stores become one.
;
; launch: --global 64
; argument: u32 out[64]
; argument: i32 rounds = 9
; let: product = lambda n: n * 0x1234567
; expect: out[i] = [product(i) + 8, 7, product(i) ^ 7, 8][i % 4]
; has: scratch_store_dwordx2
; lacks: v_mul_lo_u32(?s:.*)v_mul_lo_u32

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %rounds) {
entry:
  %cells = alloca [80 x i32], align 4, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %latch ]
  %is.odd = trunc i32 %k to i1
  br i1 %is.odd, label %odd, label %even
even:
  %product = mul i32 %id, 19088743
  %sum = add i32 %product, %k
  %before = sub i32 %k, 1
  %half = insertelement <2 x i32> poison, i32 %sum, i32 0
  %pair = insertelement <2 x i32> %half, i32 %before, i32 1
  store <2 x i32> %pair, ptr addrspace(5) %cells, align 4
  br label %latch
odd:
  %again = mul i32 %id, 19088743
  %mixed = xor i32 %again, %k
  %after = add i32 %k, 1
  %third = getelementptr i32, ptr addrspace(5) %cells, i32 2
  %fourth = getelementptr i32, ptr addrspace(5) %cells, i32 3
  store i32 %mixed, ptr addrspace(5) %third
  store i32 %after, ptr addrspace(5) %fourth
  br label %latch
latch:
  %next = add i32 %k, 1
  %goes.on = icmp ult i32 %next, %rounds
  br i1 %goes.on, label %loop, label %done
done:
  %which = and i32 %id, 3
  %from = getelementptr i32, ptr addrspace(5) %cells, i32 %which
  %result = load i32, ptr addrspace(5) %from
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; A cycle with two ways in, taken by different lanes.
;
; launch: --global 64
; argument: u32 out[64]
; let: triple = lambda x: add(3 * x) if 3 * x < 1000 else 3 * x
; let: add = lambda x: triple(x + 7) if x + 7 < 500 else x + 7
; expect: out[i] = triple(i) if i % 2 else add(i)

define amdgpu_kernel void @irreducible(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  br i1 %odd, label %triple, label %add
triple:
  %x = phi i32 [ %id, %entry ], [ %sum, %add ]
  %product = mul i32 %x, 3
  %small.product = icmp ult i32 %product, 1000
  br i1 %small.product, label %add, label %done
add:
  %y = phi i32 [ %id, %entry ], [ %product, %triple ]
  %sum = add i32 %y, 7
  %small.sum = icmp ult i32 %sum, 500
  br i1 %small.sum, label %triple, label %done
done:
  %result = phi i32 [ %product, %triple ], [ %sum, %add ]
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

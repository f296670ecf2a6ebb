; A divergent switch with cases that share a block, fall through, go straight to the end, and return.
;
; launch: --global 64
; argument: u32 out[64] = 99
; expect: out[i] = {0: i + 1000, 1: i + 1000, 2: 5 * i + 1000, 4: 44, 6: 99}.get(i % 8, 7)

define amdgpu_kernel void @switch(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %key = and i32 %id, 7
  switch i32 %key, label %other [
    i32 0, label %add
    i32 1, label %add
    i32 2, label %scale
    i32 4, label %join
    i32 6, label %leave
  ]
scale:
  %scaled = mul i32 %id, 5
  br label %add
add:
  %x = phi i32 [ %id, %entry ], [ %id, %entry ], [ %scaled, %scale ]
  %sum = add i32 %x, 1000
  br label %join
other:
  br label %join
join:
  %result = phi i32 [ %sum, %add ], [ 44, %entry ], [ 7, %other ]
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
leave:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

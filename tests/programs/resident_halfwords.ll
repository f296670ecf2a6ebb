; Each narrow element of an array in registers has one to itself, and is extended as it is read.
;
; machines: gfx1100 gfx1030 gfx1100-wave64
; launch: --global 64
; argument: i32 out[64]
; argument: i32 count = 30
; let: cell = lambda n, k: (n * 2311 + k * 40503) % 65536
; expect: out[i] = sum(cell(i, k) + 3 * ((cell(i, count - 1 - k) ^ 32768) - 32768) * k for k in range(count))
; has: v_movrels_b32
; lacks: scratch_(load|store)

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %count) {
entry:
  %cells = alloca [30 x i16], align 2, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %start = mul i32 %id, 2311
  br label %fill
fill:
  %k = phi i32 [ 0, %entry ], [ %next.k, %fill ]
  %wide = phi i32 [ %start, %entry ], [ %next.wide, %fill ]
  %narrow = trunc i32 %wide to i16
  %to = getelementptr inbounds i16, ptr addrspace(5) %cells, i32 %k
  store i16 %narrow, ptr addrspace(5) %to
  %next.wide = add i32 %wide, 40503
  %next.k = add i32 %k, 1
  %fills = icmp ult i32 %next.k, %count
  br i1 %fills, label %fill, label %add
add:
  %j = phi i32 [ 0, %fill ], [ %next.j, %add ]
  %sum = phi i32 [ 0, %fill ], [ %next.sum, %add ]
  %next.j = add i32 %j, 1
  %mirrored = sub i32 %count, %next.j
  %rising.at = getelementptr inbounds i16, ptr addrspace(5) %cells, i32 %j
  %falling.at = getelementptr inbounds i16, ptr addrspace(5) %cells, i32 %mirrored
  %rising = load i16, ptr addrspace(5) %rising.at
  %falling = load i16, ptr addrspace(5) %falling.at
  %unsigned = zext i16 %rising to i32
  %signed = sext i16 %falling to i32
  %weight = mul i32 %j, 3
  %weighted = mul i32 %signed, %weight
  %term = add i32 %unsigned, %weighted
  %next.sum = add i32 %sum, %term
  %adds = icmp ult i32 %next.j, %count
  br i1 %adds, label %add, label %done
done:
  %result.at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %next.sum, ptr addrspace(1) %result.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; A private array that loops index uniformly stays in registers, with accesses of two words, and one by each lane.
;
; machines: gfx1100 gfx900 gfx1030 gfx1030-wave64 gfx1100-wave64
; launch: --global 64
; argument: u32 out[64]
; argument: i32 pairs = 20
; let: cell = lambda n, k: 1000 if k == n % 40 else (n + k // 2 if k % 2 == 0 else n * (k // 2))
; expect: out[i] = sum(cell(i, 2 * k) + 3 * cell(i, 2 * k + 1) for k in range(i % pairs + 1)) + cell(i, 7 * i % 40) + cell(i, 5)
; has: v_movreld_b32
; lacks: scratch_(load|store)

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %pairs) {
entry:
  %cells = alloca [40 x i32], align 8, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %fill
fill:
  %k = phi i32 [ 0, %entry ], [ %next.k, %fill ]
  %even = add i32 %id, %k
  %odd = mul i32 %id, %k
  %half = insertelement <2 x i32> poison, i32 %even, i32 0
  %pair = insertelement <2 x i32> %half, i32 %odd, i32 1
  %to = getelementptr inbounds <2 x i32>, ptr addrspace(5) %cells, i32 %k
  store <2 x i32> %pair, ptr addrspace(5) %to
  %next.k = add nuw nsw i32 %k, 1
  %fills = icmp ult i32 %next.k, %pairs
  br i1 %fills, label %fill, label %mark
mark:
  %own = urem i32 %id, 40
  %marked = getelementptr inbounds i32, ptr addrspace(5) %cells, i32 %own
  store i32 1000, ptr addrspace(5) %marked
  %last = urem i32 %id, %pairs
  br label %add
add:
  %j = phi i32 [ 0, %mark ], [ %next.j, %add ]
  %sum = phi i32 [ 0, %mark ], [ %next.sum, %add ]
  %from = getelementptr inbounds <2 x i32>, ptr addrspace(5) %cells, i32 %j
  %found = load <2 x i32>, ptr addrspace(5) %from
  %first = extractelement <2 x i32> %found, i32 0
  %second = extractelement <2 x i32> %found, i32 1
  %thrice = mul i32 %second, 3
  %term = add i32 %first, %thrice
  %next.sum = add i32 %sum, %term
  %next.j = add nuw nsw i32 %j, 1
  %adds = icmp ult i32 %j, %last
  br i1 %adds, label %add, label %done
done:
  %sevenfold = mul i32 %id, 7
  %other = urem i32 %sevenfold, 40
  %picked.at = getelementptr inbounds i32, ptr addrspace(5) %cells, i32 %other
  %picked = load i32, ptr addrspace(5) %picked.at
  %fixed.at = getelementptr inbounds i32, ptr addrspace(5) %cells, i32 5
  %fixed = load i32, ptr addrspace(5) %fixed.at
  %extra = add i32 %picked, %fixed
  %result = add i32 %next.sum, %extra
  %result.at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %result.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; One generic pointer leads to global, workgroup or private memory, depending on the lane.
;
; launch: --global 64
; argument: u32 out[64]
; argument: u32 cells[64] = 1
; expect: out[i] = [1 + 8, 1 + 2 * 8, 1 + 4 * 8, 1 + 8][i % 4] + 6
; expect: cells[i] = 9 if i % 4 in (0, 3) else 1
; has: flat_load

@shared = internal addrspace(3) global [64 x i32] undef

define amdgpu_kernel void @generic_pointers(ptr addrspace(1) %out, ptr addrspace(1) %cells) {
  %private = alloca i32, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %global = getelementptr i32, ptr addrspace(1) %cells, i32 %id
  %workgroup = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 2, ptr addrspace(3) %workgroup
  store i32 4, ptr addrspace(5) %private
  %p0 = addrspacecast ptr addrspace(1) %global to ptr
  %p1 = addrspacecast ptr addrspace(3) %workgroup to ptr
  %p2 = addrspacecast ptr addrspace(5) %private to ptr
  %key = and i32 %id, 3
  %is1 = icmp eq i32 %key, 1
  %is2 = icmp eq i32 %key, 2
  %p01 = select i1 %is1, ptr %p1, ptr %p0
  %p = select i1 %is2, ptr %p2, ptr %p01
  %old = load i32, ptr %p
  %new = mul i32 %old, 9
  store i32 %new, ptr %p
  %a = load i32, ptr addrspace(1) %global
  %b = load i32, ptr addrspace(3) %workgroup
  %c = load i32, ptr addrspace(5) %private
  %ab = add i32 %a, %b
  %result = add i32 %ab, %c
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

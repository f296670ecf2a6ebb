; A small private array becomes values, and its index, which counts bytes, still picks a register.
;
; machines: gfx1100 gfx1030-wave64
; launch: --global 64
; argument: u32 data[512] = i * i + 3
; argument: i32 source = 6
; argument: i32 to = 1
; expect: data[i] = data[i // 8 * 8 + source] + 1 if i % 8 == to else data[i]
; has: v_movrels_b32
; has: v_movreld_b32

define amdgpu_kernel void @k(ptr addrspace(1) %data, i32 %from, i32 %to) {
  %cells = alloca [8 x i32], align 4, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr <8 x i32>, ptr addrspace(1) %data, i32 %id
  %before = load <8 x i32>, ptr addrspace(1) %row, align 4
  store <8 x i32> %before, ptr addrspace(5) %cells, align 4
  %source = getelementptr i32, ptr addrspace(5) %cells, i32 %from
  %picked = load i32, ptr addrspace(5) %source
  %element = add i32 %picked, 1
  %target = getelementptr i32, ptr addrspace(5) %cells, i32 %to
  store i32 %element, ptr addrspace(5) %target
  %after = load <8 x i32>, ptr addrspace(5) %cells, align 4
  store <8 x i32> %after, ptr addrspace(1) %row, align 4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

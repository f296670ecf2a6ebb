; Signs are modifiers of a select, a negated term is subtracted, and a constant addend is the literal.
;
; machines: gfx1100 gfx900 gfx1030
; launch: --global 64
; argument: f32 x[64] = (i - 30) / 4
; argument: f32 y[64] = (i * 7 % 23 - 11) / 2
; expect: x[i] = (-x[i] if x[i] < y[i] else abs(y[i])) * 2.25 + 100.5
; expect: y[i] = y[i] - x[i]
; has: v_cndmask_b32_e64 v\d+, \|v\d+\|, -v\d+
; has: v_(dual_)?sub_f32
; has: v_(dual_)?fmaak_f32 v\d+, s\d+, v\d+, 0x42c90000
; lacks: v_xor_b32

define amdgpu_kernel void @k(ptr addrspace(1) %x, ptr addrspace(1) %y) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %x.at = getelementptr float, ptr addrspace(1) %x, i32 %id
  %y.at = getelementptr float, ptr addrspace(1) %y, i32 %id
  %a = load float, ptr addrspace(1) %x.at
  %b = load float, ptr addrspace(1) %y.at
  %negated = fneg float %a
  %size = call float @llvm.fabs.f32(float %b)
  %is.less = fcmp olt float %a, %b
  %chosen = select i1 %is.less, float %negated, float %size
  %scaled = call float @llvm.fma.f32(float %chosen, float 2.25, float 100.5)
  %difference = fadd float %negated, %b
  store float %scaled, ptr addrspace(1) %x.at
  store float %difference, ptr addrspace(1) %y.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.fabs.f32(float)
declare float @llvm.fma.f32(float, float, float)

; Each operation on halves rounds to a half, down to denormals and up to infinity.
;
; launch: --global 64
; argument: f16 out[128]
; argument: f32 widened[64]
; argument: f16 x[128] = (-1.25) ** (i - 64)
; let: half = lambda value: convert("f16", value)
; expect: out[i] = x[i] * x[i] + half(x[i] * 0.375)
; expect: widened[i] = half(x[2 * i + 1] - 1)

define amdgpu_kernel void @halves(ptr addrspace(1) %out, ptr addrspace(1) %widened, ptr addrspace(1) %x) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <2 x half>, ptr addrspace(1) %x, i32 %id
  %pair = load <2 x half>, ptr addrspace(1) %from
  %scaled = fmul <2 x half> %pair, <half 0.375, half 0.375>
  %result = call <2 x half> @llvm.fma.v2f16(<2 x half> %pair, <2 x half> %pair, <2 x half> %scaled)
  %to = getelementptr <2 x half>, ptr addrspace(1) %out, i32 %id
  store <2 x half> %result, ptr addrspace(1) %to
  %second = extractelement <2 x half> %pair, i32 1
  %less = fsub half %second, 1.0
  %wide = fpext half %less to float
  %wide.to = getelementptr float, ptr addrspace(1) %widened, i32 %id
  store float %wide, ptr addrspace(1) %wide.to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare <2 x half> @llvm.fma.v2f16(<2 x half>, <2 x half>, <2 x half>)

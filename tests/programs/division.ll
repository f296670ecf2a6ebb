; Quotients and square roots are rounded correctly.
;
; launch: --global 64
; argument: f32 singles[64] = 1.7 ** (i - 32)
; argument: f64 doubles[64] = 41.3 ** (i - 32)
; argument: f32 divisor = -3.1
; expect: singles[i] = singles[i] / divisor
; expect: doubles[i] = divisor / math.sqrt(doubles[i])

define amdgpu_kernel void @division(ptr addrspace(1) %singles, ptr addrspace(1) %doubles, float %divisor) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %single.at = getelementptr float, ptr addrspace(1) %singles, i32 %id
  %single = load float, ptr addrspace(1) %single.at
  %quotient = fdiv float %single, %divisor
  store float %quotient, ptr addrspace(1) %single.at
  %double.at = getelementptr double, ptr addrspace(1) %doubles, i32 %id
  %double = load double, ptr addrspace(1) %double.at
  %root = call double @llvm.sqrt.f64(double %double)
  %wide = fpext float %divisor to double
  %ratio = fdiv double %wide, %root
  store double %ratio, ptr addrspace(1) %double.at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare double @llvm.sqrt.f64(double)

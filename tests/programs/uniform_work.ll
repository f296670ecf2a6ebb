; A uniform division is scalar after its reciprocal, a uniform choice between floats stays in the vector unit, and a
; wave with no lanes for a copy does not wait for its load.
;
; launch: --global 192 --local 192
; argument: f32 out[192]
; argument: f32 data[192] = i / 8
; argument: u32 a = 4000000000
; argument: u32 b = 70000001
; argument: f32 x = 0.25
; expect: out[i] = data[i] * 4 if i < a // b else 0
; has: s_mul_hi_u32
; has: s_cbranch_execz
; lacks: v_mul_hi_u32|vcc, exec

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %data, i32 %a, i32 %b, float %x) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %count = udiv i32 %a, %b
  %is.wanted = icmp ult i32 %id, %count
  br i1 %is.wanted, label %copy, label %done
copy:
  %from = getelementptr float, ptr addrspace(1) %data, i32 %id
  %value = load float, ptr addrspace(1) %from
  %is.small = fcmp olt float %x, 1.0
  %factor = select i1 %is.small, float 4.0, float 0.5
  %scaled = fmul float %value, %factor
  %to = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %scaled, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

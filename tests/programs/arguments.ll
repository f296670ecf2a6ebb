; Arguments of every size, each at its own alignment in the argument block.
;
; launch: --global 1
; argument: i8 a = -3
; argument: i64 b = 0x123456789abc
; argument: i16 c = -30000
; argument: u8 d = 200
; argument: f32 e = -7.75
; argument: i64 out[5]
; argument: f64 f = 1e15
; expect: out[i] = [a + d, b, c, e, f][i]

define amdgpu_kernel void @arguments(i8 %a, i64 %b, i16 %c, i8 %d, float %e, ptr addrspace(1) %out, double %f) {
  %a64 = sext i8 %a to i64
  %d64 = zext i8 %d to i64
  %r0 = add i64 %a64, %d64
  %r2 = sext i16 %c to i64
  %r3 = fptosi float %e to i64
  %r4 = fptoui double %f to i64
  %at1 = getelementptr i64, ptr addrspace(1) %out, i32 1
  %at2 = getelementptr i64, ptr addrspace(1) %out, i32 2
  %at3 = getelementptr i64, ptr addrspace(1) %out, i32 3
  %at4 = getelementptr i64, ptr addrspace(1) %out, i32 4
  store i64 %r0, ptr addrspace(1) %out
  store i64 %b, ptr addrspace(1) %at1
  store i64 %r2, ptr addrspace(1) %at2
  store i64 %r3, ptr addrspace(1) %at3
  store i64 %r4, ptr addrspace(1) %at4
  ret void
}

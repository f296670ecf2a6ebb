; A 128-bit product shifted by every amount, a 64-bit remainder, and a width that no register has.
;
; launch: --global 128 --local 128
; argument: u64 shifted[256]
; argument: u64 x[128] = (i + 1) * 0x9e3779b97f4a7c15
; argument: u64 y = 0xfedcba9876543211
; expect: shifted[i] = x[i // 2] * y >> i // 2 >> 64 * (i % 2)
; expect: x[i] = y % (x[i] >> i // 2 | 1) + (signed(x[i] * 3, 41) >> 5)

define amdgpu_kernel void @wide_integers(ptr addrspace(1) %shifted, ptr addrspace(1) %x, i64 %y) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i64, ptr addrspace(1) %x, i32 %id
  %value = load i64, ptr addrspace(1) %at
  %a = zext i64 %value to i128
  %b = zext i64 %y to i128
  %amount = zext i32 %id to i128
  %product = mul i128 %a, %b
  %result = lshr i128 %product, %amount
  %to = getelementptr i128, ptr addrspace(1) %shifted, i32 %id
  store i128 %result, ptr addrspace(1) %to, align 8
  %id64 = zext i32 %id to i64
  %half = lshr i64 %id64, 1
  %part = lshr i64 %value, %half
  %divisor = or i64 %part, 1
  %remainder = urem i64 %y, %divisor
  %odd = trunc i64 %value to i41
  %tripled = mul i41 %odd, 3
  %lowered = ashr i41 %tripled, 5
  %extended = sext i41 %lowered to i64
  %sum = add i64 %remainder, %extended
  store i64 %sum, ptr addrspace(1) %at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

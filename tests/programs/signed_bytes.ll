; A signed index of bytes keeps a scalar base, and a long division of a small number is done in words.
;
; launch: --global 64
; argument: u8 out[64]
; argument: u8 data[128] = 3 * i + 1
; argument: i32 indexes[64] = 5 * i % 128 - 64
; argument: u64 divisors[64] = [7, 2**32, 2**32 + 1, 2**64 - 1, 1, 2**32 - 1, 200, 2**40 + 3][i % 8]
; expect: out[i] = data[64 + indexes[i]] // divisors[i] + 3 * (data[64 + indexes[i]] % divisors[i])
; has: global_load_ubyte v\d+, v\d+, s\[
; lacks: v_addc_co_u32|v_mad_u64_u32

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %data, ptr addrspace(1) %indexes,
                             ptr addrspace(1) %divisors) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %index.at = getelementptr i32, ptr addrspace(1) %indexes, i32 %id
  %index = load i32, ptr addrspace(1) %index.at
  %middle = getelementptr i8, ptr addrspace(1) %data, i32 64
  %from = getelementptr i8, ptr addrspace(1) %middle, i32 %index
  %byte = load i8, ptr addrspace(1) %from
  %divisor.at = getelementptr i64, ptr addrspace(1) %divisors, i32 %id
  %divisor = load i64, ptr addrspace(1) %divisor.at
  %dividend = zext i8 %byte to i64
  %quotient = udiv i64 %dividend, %divisor
  %remainder = urem i64 %dividend, %divisor
  %thrice = mul i64 %remainder, 3
  %sum = add i64 %quotient, %thrice
  %result = trunc i64 %sum to i8
  %to = getelementptr i8, ptr addrspace(1) %out, i32 %id
  store i8 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

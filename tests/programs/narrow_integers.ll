; What overflows out of 8 or 16 bits must not come back in a shift, a comparison or a division.
;
; launch: --global 256 --local 256
; argument: i16 out[256]
; argument: u8 x[256] = i
; let: wrapped = lambda n: signed(n * 37 + 200, 8)
; expect: out[i] = int(signed(wrapped(i) * 1000, 16) / 7) if wrapped(i) < 0 else wrapped(i) >> 2

define amdgpu_kernel void @narrow_integers(ptr addrspace(1) %out, ptr addrspace(1) %x) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i8, ptr addrspace(1) %x, i32 %id
  %byte = load i8, ptr addrspace(1) %from
  %product = mul i8 %byte, 37
  %wrapped = add i8 %product, 200
  %negative = icmp slt i8 %wrapped, 0
  %quarter = lshr i8 %wrapped, 2
  %short = sext i8 %wrapped to i16
  %thousands = mul i16 %short, 1000
  %a = sdiv i16 %thousands, 7
  %b = zext i8 %quarter to i16
  %result = select i1 %negative, i16 %a, i16 %b
  %to = getelementptr i16, ptr addrspace(1) %out, i32 %id
  store i16 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

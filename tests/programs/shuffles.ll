; A shuffle reaches any active lane, though RDNA runs a wave of 64 as two halves. The lanes that stay out of the
; call keep their values.
;
; machines: gfx1100-wave64 gfx1030-wave64 gfx900
; skip: llvm, it has no OpenCL library here
; launch: --global 64
; argument: u32 out[64]
; argument: u32 x[64] = i * i + 7
; let: active = [lane for lane in range(64) if lane % 5 != 2]
; argument: u32 sources[64] = active[i * 29 % len(active)]
; expect: out[i] = (x[sources[i]] if i in active else x[i] ^ 255) + 65536 * (x[i ^ 32] + x[i ^ 21] + x[i ^ 6] + x[i ^ 47])
; has: v_permlane64_b32
; has: v_permlanex16_b32
; has: row_xmask:6

define internal i32 @fetch(i32 %value, i32 %lane) noinline {
  %fetched = call i32 @_Z17sub_group_shufflejj(i32 %value, i32 %lane)
  ret i32 %fetched
}

define amdgpu_kernel void @shuffles(ptr addrspace(1) %out, ptr addrspace(1) %x, ptr addrspace(1) %sources) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %x, i32 %id
  %value = load i32, ptr addrspace(1) %from
  %flipped = xor i32 %value, 255
  %remainder = urem i32 %id, 5
  %takes.part = icmp ne i32 %remainder, 2
  br i1 %takes.part, label %ask, label %done
ask:
  %source = getelementptr i32, ptr addrspace(1) %sources, i32 %id
  %lane = load i32, ptr addrspace(1) %source
  %fetched = call i32 @fetch(i32 %value, i32 %lane)
  br label %done
done:
  %low = phi i32 [ %flipped, %entry ], [ %fetched, %ask ]
  %a = call i32 @_Z21sub_group_shuffle_xorjj(i32 %value, i32 32)
  %b = call i32 @_Z21sub_group_shuffle_xorjj(i32 %value, i32 21)
  %c = call i32 @_Z21sub_group_shuffle_xorjj(i32 %value, i32 6)
  %d = call i32 @_Z21sub_group_shuffle_xorjj(i32 %value, i32 47)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  %high = shl i32 %sum, 16
  %result = add i32 %low, %high
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @_Z17sub_group_shufflejj(i32, i32)
declare i32 @_Z21sub_group_shuffle_xorjj(i32, i32)

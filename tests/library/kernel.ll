; For calls.h: a little of everything, so that each pass has work to do. Its results are exact on every target.
target triple = "spir64"

@format = private addrspace(2) constant [9 x i8] c"%.2f %G\0A\00"
@shared = internal addrspace(3) global [64 x float] undef

declare i64 @_Z13get_global_idj(i32)
declare i64 @_Z12get_local_idj(i32)
declare void @_Z7barrierj(i32)
declare i32 @printf(ptr addrspace(2), ...)

define internal float @scale(float %x) noinline {
  %y = fmul float %x, 2.5
  ret float %y
}

define spir_kernel void @mixed(ptr addrspace(1) %out, i64 %by) {
entry:
  %table = alloca [80 x float]
  %id = call i64 @_Z13get_global_idj(i32 0)
  %lane = call i64 @_Z12get_local_idj(i32 0)
  %trips = urem i64 %id, %by
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %number = uitofp i64 %i to float
  %at = getelementptr float, ptr %table, i64 %i
  store float %number, ptr %at
  %next = add i64 %i, 1
  %more = icmp ule i64 %next, %trips
  br i1 %more, label %loop, label %share
share:
  %half = lshr i64 %trips, 1
  %middle = getelementptr float, ptr %table, i64 %half
  %found = load float, ptr %middle
  %scaled = call float @scale(float %found)
  %mine = getelementptr float, ptr addrspace(3) @shared, i64 %lane
  store float %scaled, ptr addrspace(3) %mine
  call void @_Z7barrierj(i32 1)
  %other = xor i64 %lane, 1
  %theirs = getelementptr float, ptr addrspace(3) @shared, i64 %other
  %result = load float, ptr addrspace(3) %theirs
  %to = getelementptr { i32, [1 x float] }, ptr addrspace(1) %out, i64 0, i32 1, i64 %id
  store float %result, ptr addrspace(1) %to
  %before = atomicrmw add ptr addrspace(1) %out, i32 1 monotonic
  ret void
}

define spir_kernel void @prints(ptr addrspace(1) %out, i64 %by) {
  %said = call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, double 1.25, double 0x7FF0000000000000)
  ret void
}

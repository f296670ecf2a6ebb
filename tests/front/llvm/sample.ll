; A little of every form, in the syntax of several versions. It stores 42, 7, 3, 98, 5, 30, 0x3fc0 and 11.
source_filename = "sample"
target triple = "amdgcn-amd-amdhsa"
%outer = type { i8, %inner, <3 x i16> }
%inner = type <{ i8, i32 }>
$group = comdat any
@text = private unnamed_addr addrspace(4) constant [3 x i8] c"a\62\00", align 1
@record = addrspace(1) global %outer { i8 1, %inner <{ i8 2, i32 42 }>, <3 x i16> splat (i16 7) }, comdat($group)
@link = addrspace(1) global ptr addrspace(1) getelementptr inbounds nuw (i8, ptr addrspace(1) @"other name", i64 2)
@"other name" = alias %outer, ptr addrspace(1) @record
@shared = internal addrspace(3) global [4 x i32] poison, align 16

define internal { i32, <2 x half> } @pair(ptr addrspace(5) byval(i32) align 4 captures(none) %p) #1 {
  %1 = load i32, i32 addrspace(5)* %p
  store i32 0, ptr addrspace(5) %p
  %2 = insertvalue { i32, <2 x half> } { i32 undef, <2 x half> <half 0xH3C00, half 2.0> }, i32 %1, 0
  ret { i32, <2 x half> } %2
}

define amdgpu_kernel void @k(i32* noalias align 32 %out) #0 !reqd_work_group_size !0 {
entry:
  %slot = alloca i32, align 4, addrspace(5)
    #dbg_value(ptr %out, !1, !DIExpression(), !1)
  %far = load ptr addrspace(1), ptr addrspace(1) @link, !invariant.load !{}
  %a = load i32, ptr addrspace(1) %far, align 1
  %short = load i16, ptr addrspace(1) getelementptr (%outer, ptr addrspace(1) @record, i32 0, i32 2, i32 2)
  %b = zext nneg i16 %short to i32
  call void @llvm.memset.p5.i64(ptr addrspace(5) align 4 %slot, i8 0, i64 4, i1 false)
  store i8 3, ptr addrspace(5) %slot /* a comment with a } */
  %both = tail call { i32, <2 x half> } @pair(ptr addrspace(5) byval(i32) %slot), !dbg !1
  %c = load volatile i32, ptr addrspace(5) %slot
  %letters = load i24, ptr addrspace(4) @text, align 1
  %bytes = bitcast i24 %letters to <3 x i8>
  %one = sub nuw i32 %c, 2
  %letter = extractelement <3 x i8> %bytes, i32 %one
  %d = sext i8 %letter to i32
  store atomic i32 9, ptr addrspacecast (ptr addrspace(3) @shared to ptr) syncscope("workgroup") release, align 4
  %old = atomicrmw usub_sat ptr addrspace(3) @shared, i32 4 syncscope("agent-one-as") monotonic
  fence syncscope("workgroup") acq_rel
  %swap = cmpxchg weak ptr addrspace(3) @shared, i32 5, i32 6 monotonic acquire, align 4
  %e = extractvalue { i32, i1 } %swap, 0
  br label %loop
after:
  %bits = bitcast bfloat %brain to i16
  %g = zext i16 %bits to i32
  %wide = add i128 u0xFFFFFFFFFFFFFFFF, 12
  %h = trunc i128 %wide to i32
  %v0 = insertelement <4 x i32> poison, i32 %a, i64 0
  %v1 = insertelement <4 x i32> %v0, i32 %b, i32 1
  %v2 = insertelement <4 x i32> %v1, i32 %c, i32 2
  %v3 = insertelement <4 x i32> %v2, i32 %d, i32 %c
  %w0 = insertelement <4 x i32> zeroinitializer, i32 %e, i32 3
  %w1 = insertelement <4 x i32> %w0, i32 %sum, i32 2
  %w2 = insertelement <4 x i32> %w1, i32 %g, i32 1
  %w3 = insertelement <4 x i32> %w2, i32 %h, i32 0
  %all = shufflevector <4 x i32> %v3, <4 x i32> %w3, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 7, i32 6, i32 5, i32 4>
  store <8 x i32> %all, <8 x i32>* %out
  ret void
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ %next, %loop ], [ %next, %loop ], [ %next, %loop ], [ %next, %loop ], [ %self, %dead ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ], [ 0, %dead ], [ %sum, %loop ], [ %sum, %loop ], [ %sum, %loop ], [ %sum, %loop ]
  %next = add nsw i32 %i, 2
  %sum = add i32 %total, %next
  %root = call afn float @llvm.sqrt.float(float f0x40100000), !fpmath !2
  %brain = fptrunc float %root to bfloat
  switch i32 %next, label %after [ i32 8, label %loop i32 2, label %loop i32 6, label %loop
                                   i32 4, label %loop i32 -1, label %stop i32 3, label %loop ]
stop:
  call void @llvm.trap()
  unreachable
dead:
  %self = add i32 %self, 0
  br label %loop
}

declare void @llvm.trap() cold noreturn
attributes #0 = { nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,64" }
attributes #1 = { noinline "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
!0 = !{i32 1, i32 1, i32 1}
!1 = distinct !DILocation(line: 1, scope: !1)
!2 = !{float 3.000000e+00}

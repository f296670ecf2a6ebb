; Sixty-four uniform values stay live through a loop, in 32 scalar registers, while only some lanes are active.
;
; launch: --global 64
; options: --max-sgprs 32
; argument: u32 out[64]
; argument: u32 row[64] = i * 2654435761
; argument: u32 n = 3
; let: step = lambda value: value * value + value
; expect: out[i] = step(step(step(row[i]))) if i % 3 == 1 else 0
; lacks: \bs(3[2-9]|[4-9]\d)\b

define amdgpu_kernel void @spill_scalars(ptr addrspace(1) %out, ptr addrspace(4) %row, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = load <64 x i32>, ptr addrspace(4) %row, align 16
  %remainder = urem i32 %id, 3
  %works = icmp eq i32 %remainder, 1
  br i1 %works, label %loop, label %done
loop:
  %values = phi <64 x i32> [ %first, %entry ], [ %next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  %squares = mul <64 x i32> %values, %values
  %next = add <64 x i32> %squares, %values
  %k.next = add i32 %k, 1
  %again = icmp ult i32 %k.next, %n
  br i1 %again, label %loop, label %report
report:
  %result = extractelement <64 x i32> %next, i32 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

; Calls that return a structure and write through a pointer leave nothing in private memory.
;
; launch: --global 64
; argument: u32 out[64]
; expect: out[i] = i // 7 * 100 + i % 7
; lacks: (scratch|buffer)_(load|store)

define internal { i32, i32 } @divide(i32 %a, i32 %b) alwaysinline {
  %quotient = udiv i32 %a, %b
  %remainder = urem i32 %a, %b
  %first = insertvalue { i32, i32 } poison, i32 %quotient, 0
  %both = insertvalue { i32, i32 } %first, i32 %remainder, 1
  ret { i32, i32 } %both
}

define internal void @combine(ptr %to, { i32, i32 } %pair) alwaysinline {
  %quotient = extractvalue { i32, i32 } %pair, 0
  %remainder = extractvalue { i32, i32 } %pair, 1
  %hundreds = mul i32 %quotient, 100
  %sum = add i32 %hundreds, %remainder
  store i32 %sum, ptr %to
  ret void
}

define amdgpu_kernel void @calls(ptr addrspace(1) %out) {
  %cell = alloca i32, addrspace(5)
  %generic = addrspacecast ptr addrspace(5) %cell to ptr
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %pair = call { i32, i32 } @divide(i32 %id, i32 7)
  call void @combine(ptr %generic, { i32, i32 } %pair)
  %result = load i32, ptr addrspace(5) %cell
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

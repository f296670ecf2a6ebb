; Tables in constant memory, read at a uniform index and at one that differs between lanes.
;
; launch: --global 64
; argument: i32 out[64]
; argument: u32 n = 2
; expect: out[i] = b"seawall!"[i % 8] * [-2, 300, -4000][n] + [10, 20, 30][n]

@letters = internal addrspace(4) constant [8 x i8] c"seawall!"
@rows = internal addrspace(4) constant [3 x { i16, i32 }]
    [{ i16, i32 } { i16 -2, i32 10 }, { i16, i32 } { i16 300, i32 20 }, { i16, i32 } { i16 -4000, i32 30 }]

define amdgpu_kernel void @constant_tables(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %index = and i32 %id, 7
  %letter.at = getelementptr [8 x i8], ptr addrspace(4) @letters, i32 0, i32 %index
  %factor.at = getelementptr [3 x { i16, i32 }], ptr addrspace(4) @rows, i32 0, i32 %n, i32 0
  %term.at = getelementptr [3 x { i16, i32 }], ptr addrspace(4) @rows, i32 0, i32 %n, i32 1
  %letter = load i8, ptr addrspace(4) %letter.at
  %factor = load i16, ptr addrspace(4) %factor.at
  %term = load i32, ptr addrspace(4) %term.at
  %a = zext i8 %letter to i32
  %b = sext i16 %factor to i32
  %product = mul i32 %a, %b
  %result = add i32 %product, %term
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

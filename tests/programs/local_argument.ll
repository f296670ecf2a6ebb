; Workgroup memory that the launch provides does not overlap the kernel's own.
;
; launch: --global 128 --local 128
; argument: u32 out[128]
; argument: local given[512]
; expect: out[i] = (127 - i) * 1001

@own = internal addrspace(3) global [128 x i32] undef

define amdgpu_kernel void @local_argument(ptr addrspace(1) %out, ptr addrspace(3) %given) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %thousands = mul i32 %id, 1000
  %own.mine = getelementptr i32, ptr addrspace(3) @own, i32 %id
  %given.mine = getelementptr i32, ptr addrspace(3) %given, i32 %id
  store i32 %id, ptr addrspace(3) %own.mine
  store i32 %thousands, ptr addrspace(3) %given.mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %mirror = sub i32 127, %id
  %own.other = getelementptr i32, ptr addrspace(3) @own, i32 %mirror
  %given.other = getelementptr i32, ptr addrspace(3) %given, i32 %mirror
  %a = load i32, ptr addrspace(3) %own.other
  %b = load i32, ptr addrspace(3) %given.other
  %result = add i32 %a, %b
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()

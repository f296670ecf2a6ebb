; A ballot and a read of the first lane see only the lanes that took the branch.
;
; machines: gfx900 gfx1030-wave64 gfx1100-wave64
; launch: --global 64
; argument: u64 out[64]
; expect: out[i] = sum(1 << lane for lane in range(10, 64, 3)) + 10 if i >= 10 else 0

define amdgpu_kernel void @subgroups(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %remainder = urem i32 %id, 3
  %vote = icmp eq i32 %remainder, 1
  %takes.part = icmp uge i32 %id, 10
  br i1 %takes.part, label %ask, label %done
ask:
  %votes = call i64 @llvm.amdgcn.ballot.i64(i1 %vote)
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %id)
  %wide = zext i32 %first to i64
  %result = add i64 %votes, %wide
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %id
  store i64 %result, ptr addrspace(1) %to
  br label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i64 @llvm.amdgcn.ballot.i64(i1)
declare i32 @llvm.amdgcn.readfirstlane(i32)

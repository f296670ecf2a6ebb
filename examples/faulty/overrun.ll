; A kernel with a bug. Each work-item keeps four marks and a balance, and then sets the mark whose number is its own
; id. From work-item 4 on there is no such mark, and without --robust the store lands on the balance.
;
;     int marks[4], balance[4] = {100, 100, 100, 100};
;     marks[id] = -1;
;     out[id] = balance[id % 4];
;
; The accesses are volatile so that both arrays stay in memory.

define amdgpu_kernel void @overrun(ptr addrspace(1) %out) {
  %marks = alloca [4 x i32], addrspace(5)
  %balance = alloca [4 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store volatile <4 x i32> <i32 100, i32 100, i32 100, i32 100>, ptr addrspace(5) %balance, align 4

  %mark = getelementptr inbounds i32, ptr addrspace(5) %marks, i32 %id
  store volatile i32 -1, ptr addrspace(5) %mark

  %which = and i32 %id, 3
  %entry = getelementptr inbounds i32, ptr addrspace(5) %balance, i32 %which
  %amount = load volatile i32, ptr addrspace(5) %entry
  %slot = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %id
  store i32 %amount, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

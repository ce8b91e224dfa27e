//! Cooperative matrices switch on Vulkan's memory model, in which naga's barriers would order nothing.

use std::collections::HashSet;

use spirv::{MemoryAccess, MemoryModel, MemorySemantics, Op, StorageClass};

use super::instructions::{Instruction, Instructions};

/// Marks each access to workgroup memory as shared, and makes each barrier publish such accesses.
pub fn share_workgroup_memory(module: &mut Instructions) {
    let find = |op| module.list.iter().filter(move |instruction| instruction.op == op).map(|found| &found.operands[..]);
    if !find(Op::MemoryModel).any(|operands| operands[1] == MemoryModel::Vulkan as u32) {
        return;
    }
    let unsigned = find(Op::TypeInt).find(|operands| operands[1..] == [32, 0]).expect("indices are unsigned")[0];
    let semantics = MemorySemantics::ACQUIRE_RELEASE
        | MemorySemantics::WORKGROUP_MEMORY
        | MemorySemantics::MAKE_AVAILABLE
        | MemorySemantics::MAKE_VISIBLE;
    let publishing = module.new_id();
    module.insert_before_first(Op::Function, Instruction::new(Op::Constant, &[unsigned, publishing, semantics.bits()]));

    // The ids of workgroup pointers and of their types.
    let mut shared = HashSet::new();
    for Instruction { op, operands } in &mut module.list {
        match (*op, &operands[..]) {
            (Op::TypePointer, &[id, class, _]) if class == StorageClass::Workgroup as u32 => drop(shared.insert(id)),
            (Op::Variable | Op::AccessChain, &[of, id, ..]) if shared.contains(&of) => drop(shared.insert(id)),
            (Op::Load, &[_, _, pointer])
            | (Op::Store, &[pointer, _])
            | (Op::CooperativeMatrixLoadKHR, &[_, _, pointer, _, _])
            | (Op::CooperativeMatrixStoreKHR, &[pointer, _, _, _])
                if shared.contains(&pointer) =>
            {
                operands.push(MemoryAccess::NON_PRIVATE_POINTER.bits());
            }
            (Op::ControlBarrier, _) => operands[2] = publishing,
            _ => {}
        }
    }
}

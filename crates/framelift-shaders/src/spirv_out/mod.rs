//! Turns a module into SPIR-V that a Vulkan 1.2 device accepts, with no optional feature but those of its fast paths.

pub mod formats;
mod instructions;
mod matrix_elements;
mod memory_model;

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use naga::back::spv::{self, WriterFlags, ZeroInitializeWorkgroupMemoryMode};
use naga::compact::{KeepUnused, compact};
use spirv::{Capability, Decoration, Op, StorageClass};

use self::instructions::{Instruction, Instructions};
use crate::reflect::{Module, validator};
use crate::source::SWITCHES_STAND_IN;

pub fn write(module: Module<'_>) -> Result<Instructions> {
    let mut ir = module.ir;
    compact(&mut ir, KeepUnused::No);
    // naga's checks cost 12 to 23% of a pass. The shaders clamp what comes from pixel data themselves.
    let options = spv::Options {
        lang_version: (1, 3),
        flags: WriterFlags::DEBUG,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        use_storage_input_output_16: false,
        zero_initialize_workgroup_memory: ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    let mut module = Instructions::parse(&spv::write_vec(&ir, &validator().validate(&ir)?, &options, None)?);
    matrix_elements::fill_in(&mut module);
    tidy(&mut module.list)?;
    specialize(&mut module);
    memory_model::share_workgroup_memory(&mut module);
    formats::make_room(&mut module);
    Ok(module)
}

/// Makes the stand-in for `switches` specialisation constant 0.
fn specialize(module: &mut Instructions) {
    let stand_in = module.list.iter_mut().find(|it| it.op == Op::Constant && it.operands[2] == SWITCHES_STAND_IN);
    if let Some(Instruction { op, operands }) = stand_in {
        (*op, operands[2]) = (Op::SpecConstant, 0);
        let decoration = Instruction::new(Op::Decorate, &[operands[1], Decoration::SpecId as u32, 0]);
        module.insert_before_first(Op::Decorate, decoration);
    }
}

/// Drops what naga declares without need: names; layouts of types that no buffer holds, which Vulkan forbids in workgroup
/// memory (VUID-StandaloneSpirv-None-10684), and 16-bit buffer access, which would be a further feature to enable.
fn tidy(instructions: &mut Vec<Instruction>) -> Result<()> {
    let in_buffers = aggregates_in(instructions, &[StorageClass::Uniform, StorageClass::StorageBuffer]);
    ensure!(
        in_buffers.is_disjoint(&aggregates_in(instructions, &[StorageClass::Workgroup])),
        "an array or struct type is used both in a buffer and in workgroup memory; give one of them another type"
    );
    instructions.retain(|Instruction { op, operands }| match (op, &operands[..]) {
        (Op::Decorate, &[id, decoration, ..]) | (Op::MemberDecorate, &[id, _, decoration, ..]) => {
            use Decoration::{ArrayStride, ColMajor, MatrixStride, Offset};
            let layout =
                matches!(Decoration::from_u32(decoration), Some(ArrayStride | Offset | MatrixStride | ColMajor));
            !layout || in_buffers.contains(&id)
        }
        (Op::Capability, &[capability]) => !matches!(
            Capability::from_u32(capability),
            Some(Capability::StorageBuffer16BitAccess | Capability::UniformAndStorageBuffer16BitAccess)
        ),
        (Op::Name | Op::MemberName, _) => false,
        _ => true,
    });
    Ok(())
}

/// The array and struct types that memory of the given classes holds.
fn aggregates_in(instructions: &[Instruction], classes: &[StorageClass]) -> HashSet<u32> {
    let mut parts: HashMap<u32, &[u32]> = HashMap::new();
    let mut pending = Vec::new();
    for Instruction { op, operands } in instructions {
        match op {
            Op::TypeArray | Op::TypeRuntimeArray => drop(parts.insert(operands[0], &operands[1..2])),
            Op::TypeStruct => drop(parts.insert(operands[0], &operands[1..])),
            Op::TypePointer if classes.iter().any(|&class| class as u32 == operands[1]) => pending.push(operands[2]),
            _ => {}
        }
    }
    let mut found = HashSet::new();
    while let Some(id) = pending.pop() {
        if let Some(&inner) = parts.get(&id)
            && found.insert(id)
        {
            pending.extend(inner);
        }
    }
    found
}

//! Turns a module into SPIR-V that a Vulkan 1.2 device with no optional feature accepts.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use naga::back::spv::{self, WriterFlags, ZeroInitializeWorkgroupMemoryMode};
use naga::compact::{KeepUnused, compact};
use spirv::{Capability, Decoration, Op, StorageClass};

use crate::reflect::{Module, validator};
use crate::source::SWITCHES_STAND_IN;

const HEADER_WORDS: usize = 5;

pub fn write(module: Module<'_>) -> Result<Vec<u32>> {
    let mut ir = module.ir;
    compact(&mut ir, KeepUnused::No);
    // naga's checks cost 12 to 23% of a pass. The shaders clamp what comes from pixel data themselves.
    let options = spv::Options {
        lang_version: (1, 3),
        flags: WriterFlags::empty(),
        force_loop_bounding: false,
        emit_int_div_checks: false,
        use_storage_input_output_16: false,
        zero_initialize_workgroup_memory: ZeroInitializeWorkgroupMemoryMode::None,
        ..Default::default()
    };
    Ok(specialize(tidy(&spv::write_vec(&ir, &validator().validate(&ir)?, &options, None)?)?))
}

/// Makes the stand-in for `switches` specialisation constant 0.
fn specialize(mut words: Vec<u32>) -> Vec<u32> {
    let opening = |op: Op| 4 << 16 | op as u32;
    let (mut at, mut first_decoration) = (HEADER_WORDS, None);
    while at < words.len() {
        if words[at] & 0xffff == Op::Decorate as u32 {
            first_decoration.get_or_insert(at);
        }
        if let Some(decorations) = first_decoration
            && words[at] == opening(Op::Constant)
            && words[at + 3] == SWITCHES_STAND_IN
        {
            (words[at], words[at + 3]) = (opening(Op::SpecConstant), 0);
            let decoration = [opening(Op::Decorate), words[at + 2], Decoration::SpecId as u32, 0];
            words.splice(decorations..decorations, decoration);
            break;
        }
        at += (words[at] >> 16) as usize;
    }
    words
}

/// Drops what naga declares without need: layouts of types that no buffer holds, which Vulkan forbids in workgroup
/// memory (VUID-StandaloneSpirv-None-10684), and 16-bit buffer access, which would be a further feature to enable.
fn tidy(words: &[u32]) -> Result<Vec<u32>> {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let mut instructions = Vec::new();
    while let Some(first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first >> 16) as usize);
        instructions.push((Op::from_u32(first & 0xffff), instruction));
    }
    let in_buffers = aggregates_in(&instructions, &[StorageClass::Uniform, StorageClass::StorageBuffer]);
    ensure!(
        in_buffers.is_disjoint(&aggregates_in(&instructions, &[StorageClass::Workgroup])),
        "an array or struct type is used both in a buffer and in workgroup memory; give one of them another type"
    );
    let needed = |&(op, instruction): &(Option<Op>, &[u32])| match (op, &instruction[1..]) {
        (Some(Op::Decorate), &[id, decoration, ..]) | (Some(Op::MemberDecorate), &[id, _, decoration, ..]) => {
            use Decoration::{ArrayStride, ColMajor, MatrixStride, Offset};
            let layout =
                matches!(Decoration::from_u32(decoration), Some(ArrayStride | Offset | MatrixStride | ColMajor));
            !layout || in_buffers.contains(&id)
        }
        (Some(Op::Capability), &[capability]) => !matches!(
            Capability::from_u32(capability),
            Some(Capability::StorageBuffer16BitAccess | Capability::UniformAndStorageBuffer16BitAccess)
        ),
        _ => true,
    };
    Ok(header.iter().chain(instructions.into_iter().filter(needed).flat_map(|(_, words)| words)).copied().collect())
}

/// The array and struct types that memory of the given classes holds.
fn aggregates_in(instructions: &[(Option<Op>, &[u32])], classes: &[StorageClass]) -> HashSet<u32> {
    let mut parts: HashMap<u32, &[u32]> = HashMap::new();
    let mut pending = Vec::new();
    for &(op, words) in instructions {
        match op {
            Some(Op::TypeArray | Op::TypeRuntimeArray) => drop(parts.insert(words[1], &words[2..3])),
            Some(Op::TypeStruct) => drop(parts.insert(words[1], &words[2..])),
            Some(Op::TypePointer) if classes.iter().any(|&class| class as u32 == words[2]) => pending.push(words[3]),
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

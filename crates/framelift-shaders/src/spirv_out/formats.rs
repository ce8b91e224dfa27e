//! Gives one compiled module any storage formats, by changing a few words, so that it is stored only once.

use anyhow::{Result, bail};
use spirv::{Capability, ImageFormat, Op};

use super::instructions::{Instruction, Instructions};

/// In `OpTypeImage`.
const FORMAT_OPERAND: usize = 7;

fn image_format(name: &str) -> Result<ImageFormat> {
    Ok(match name {
        "Bgra8Unorm" => ImageFormat::Unknown,
        "Rg11b10Ufloat" => ImageFormat::R11fG11fB10f,
        "Rgb10a2Uint" => ImageFormat::Rgb10a2ui,
        "Rgb10a2Unorm" => ImageFormat::Rgb10A2,
        _ => {
            let name = name.replace("Unorm", "").replace("Float", "f").replace("Uint", "ui");
            match (1..).map_while(ImageFormat::from_u32).find(|format| format!("{format:?}") == name) {
                Some(format) => format,
                None => bail!("SPIR-V has no storage format {name}"),
            }
        }
    })
}

/// Repeats a capability as the first instruction, where a format with no name can put the one that it needs.
pub fn make_room(module: &mut Instructions) {
    module.insert_before_first(Op::Capability, Instruction::new(Op::Capability, &[Capability::Shader as u32]));
}

/// The places and new values of the words that turn each of `stand_ins` into its format.
pub fn edits(module: &Instructions, stand_ins: &[&str], formats: &[String]) -> Result<Vec<(usize, u32)>> {
    let images = module.placed().filter(|(_, instruction)| instruction.op == Op::TypeImage);
    let mut images: Vec<_> = images.map(|(at, image)| (at, image.operands.clone())).collect();
    let mut edits = Vec::new();
    for (stand_in, format) in stand_ins.iter().zip(formats) {
        let (stand_in, format) = (image_format(stand_in)? as u32, image_format(format)?);
        let Some(own) = images.iter().position(|(_, image)| image[FORMAT_OPERAND] == stand_in) else { continue };
        if format == ImageFormat::Unknown {
            edits.extend(module.placed().next().map(|(at, _)| (at, Capability::StorageImageWriteWithoutFormat as u32)));
        }
        let (at, mut wanted) = images[own].clone();
        wanted[FORMAT_OPERAND] = format as u32;
        // No image type may be declared twice.
        if let Some((_, twin)) = images.iter().find(|(_, image)| image[1..] == wanted[1..]) {
            edits.extend(uses_of(module, wanted[0]).map(|at| (at, twin[0])));
        } else {
            edits.push((at + FORMAT_OPERAND, format as u32));
            images[own].1 = wanted;
        }
    }
    Ok(edits)
}

fn uses_of(module: &Instructions, image_type: u32) -> impl Iterator<Item = usize> {
    module.placed().filter_map(move |(at, Instruction { op, operands })| {
        let operand = match op {
            Op::TypePointer => 2,
            Op::Load => 0,
            _ => return None,
        };
        (operands[operand] == image_type).then_some(at + operand)
    })
}

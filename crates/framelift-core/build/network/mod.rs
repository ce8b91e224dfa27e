//! Makes each declared architecture into shaders, and into a description for `src/neural/`.
//!
//! Of `FOLDER/NAME.toml`, a network `head` that needs no neighbours becomes `fn network` in the shader
//! `FOLDER/NAME/head.wgsl`, around the effect's own `FOLDER/head.wgsl`. One other network may run as passes of its own.

mod declaration;
mod schedule;
mod wgsl;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, anyhow};
use framelift_shaders::module_name;
use itertools::Itertools;

use declaration::{Architecture, Kind, Network};
use schedule::Schedule;

const ENTRY: &str = "#include \"neural/kernel.wgsl\"
@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, lane: Lane) { run(group.xy, enter(lane)); }";

/// A path under `src/`, and its WGSL.
type File = (String, String);

/// Writes `$OUT_DIR/architectures.rs`, and returns the shaders of every architecture in `folders`.
pub fn generate(folders: &[&str]) -> Result<Vec<File>> {
    let (mut shaders, mut rust) = (Vec::new(), String::new());
    for folder in folders {
        let paths: Vec<_> = fs::read_dir(Path::new("src").join(folder))?.map_ok(|entry| entry.path()).try_collect()?;
        for path in paths.iter().filter(|path| path.extension().is_some_and(|it| it == "toml")).sorted() {
            rust += &translate(folder, path, &mut shaders).with_context(|| format!("in {}", path.display()))?;
        }
    }
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("architectures.rs"), rust)?;
    Ok(shaders)
}

/// Adds an architecture's shaders, and returns its description.
fn translate(folder: &str, path: &Path, shaders: &mut Vec<File>) -> Result<String> {
    let name = path.file_stem().and_then(|stem| stem.to_str()).context("its name is not text")?;
    let Architecture { effect, defines, networks } = toml::from_str(&fs::read_to_string(path)?)?;
    let mut blocks = 0;
    let networks: Vec<_> =
        networks.iter().map(|(part, it)| Network::new(it, &mut blocks).map(|it| (part, it))).try_collect()?;
    let (per_cell, spatial): (Vec<_>, Vec<_>) = networks.iter().partition(|(_, network)| network.is_per_cell());
    let spatial = spatial.into_iter().at_most_one().map_err(|_| anyhow!("only one network may need neighbours"))?;

    let mut shared: String = defines.iter().map(|name| format!("#define {name}\n")).collect();
    let (mut passes, mut scratch_slices, mut fineness) = (Vec::new(), 0, 0);
    if let Some((part, network)) = spatial {
        let schedule = Schedule::new(network);
        for (number, layers) in (1..).zip(&schedule.passes) {
            let (path, first) = (format!("{folder}/{name}/{part}_{number}.wgsl"), &network.layers[layers.start]);
            let fineness = network.values[layers.start + usize::from(first.kind == Kind::Down)].fineness;
            let (shader, shifted) = (format!("&crate::shaders::{}::SHADER", module_name(&path)), first.shifted);
            passes.push(format!("GridPass {{ shader: {shader}, fineness: {fineness}, shifted: {shifted} }}"));
            let uses = if first.kind == Kind::Attend { "attend" } else { "cells" };
            let body = wgsl::pass(network, &schedule, layers);
            shaders.push((path, format!("{ENTRY}\n#include \"neural/{uses}.wgsl\"\n{body}")));
        }
        for (role, value) in [("INPUT", 0), ("OUTPUT", network.layers.len())] {
            let (tensor, slices) = (wgsl::tensor(network, &schedule, value), network.values[value].slices);
            shared += &format!("const GRID_{role} = {tensor};\nconst GRID_{role}_SLICES = {slices};\n");
        }
        (scratch_slices, fineness) = (schedule.size(), network.values[0].fineness);
    }
    for (part, network) in per_cell {
        let text = format!("{ENTRY}\n#include \"{folder}/{part}.wgsl\"\n{shared}{}", wgsl::function(network));
        shaders.push((format!("{folder}/{name}/{part}.wgsl"), text));
    }

    let layers = networks.iter().flat_map(|(part, network)| {
        network.layers.iter().enumerate().map(move |(index, layer)| {
            let (rows, columns, shift) = (layer.rows, layer.columns, layer.shift());
            format!("Layer {{ name: \"{part}.{index}\", rows: {rows}, columns: {columns}, shift: {shift} }}")
        })
    });
    Ok(format!(
        "pub static {}_{}: Architecture = Architecture {{ name: {name:?}, effect: {effect:?}, layers: &[{}], passes: &[{}],
            scratch_slices: {scratch_slices}, fineness: {fineness} }};\n",
        effect.to_uppercase(),
        name.to_uppercase(),
        layers.format(", "),
        passes.join(", "),
    ))
}

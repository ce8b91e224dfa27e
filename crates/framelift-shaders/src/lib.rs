//! Compiles a crate's WGSL in its build script, so that users need no shader compiler and a shader error is a build
//! error.
//!
//! Every `.wgsl` file under `src/` with a `@compute` entry point named `main` is a shader. `src/flow/pick.wgsl`
//! becomes the module `flow_pick` of `$OUT_DIR/shaders.rs`, which holds a `Pass` struct with a field for each binding,
//! the shader's `u32` constants, and a struct for each uniform struct that the file declares. Bindings carry no `@group`
//! or `@binding`; a sampler is named `linear_clamp` or `nearest_clamp`.
//!
//! | Directive | Meaning |
//! | --- | --- |
//! | `#include "shared/color.wgsl"` | adds a file once; the path starts at `src/` |
//! | `#storage Output Rgba16Float Rgba8Unorm` | a variant for each format, with `Output` as that write-only image type |
//! | `#fast f16` | a further variant in which `real` is `f16`; elsewhere it is `f32` |
//! | `#fast subgroups` | a further variant that may use subgroup operations |
//! | `#variants dot_products+f16 f16` | only these sets of fast paths, the fastest first, and then none |
//! | `#define ring` | a name for `#if`, anywhere in the shader |
//! | `#if f16 ring`, `#else`, `#endif` | lines for the variants with any of these, and for those with none |
//!
//! A shader may also declare `override switches: u32;`: bits that are fixed when its pipeline is made, so that the driver
//! removes the code that they turn off. They add no variant.

mod reflect;
mod rust;
mod source;
mod spirv_out;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use miniz_oxide::deflate::compress_to_vec;

use reflect::Module;
pub use rust::module_name;
use source::Source;

const COMPRESSION_LEVEL: u8 = 5;

/// The WGSL files of one crate.
pub struct Compiler {
    files: HashMap<String, String>,
}

impl Compiler {
    /// Reads every `.wgsl` file under `src/`.
    pub fn new() -> Result<Self> {
        println!("cargo::rerun-if-changed=src");
        let mut files = HashMap::new();
        read_folder(Path::new("src"), "", &mut files)?;
        Ok(Self { files })
    }

    /// Adds a file that the build script wrote itself, for shaders to include.
    pub fn generated(mut self, path: &str, text: String) -> Self {
        self.files.insert(path.into(), text);
        self
    }

    /// Compiles every variant of every shader, and writes `$OUT_DIR/shaders.rs`.
    pub fn compile(self) -> Result<()> {
        let out = PathBuf::from(env::var("OUT_DIR")?);
        let mut modules = rust::Modules::default();
        for path in self.files.iter().filter(|(_, text)| text.contains("@compute")).map(|(path, _)| path).sorted() {
            self.compile_shader(path, &out, &mut modules).with_context(|| format!("in src/{path}"))?;
        }
        Ok(fs::write(out.join("shaders.rs"), modules.finish())?)
    }

    fn compile_shader(&self, path: &str, out: &Path, modules: &mut rust::Modules) -> Result<()> {
        let source = Source::load(path, &self.files)?;
        let mut bindings = BTreeMap::new();
        let mut workgroup_size = [1; 3];
        let (mut compiled, stand_ins) = (Vec::new(), source.stand_ins());
        for fast_paths in source.fast_paths() {
            let module = Module::parse(source.expand(&fast_paths)?)?;
            for binding in module.bindings(modules)? {
                let known = bindings.entry(binding.number).or_insert_with(|| binding.clone());
                ensure!(known.name == binding.name, "`{}` must be declared in every variant", binding.name);
            }
            module.integer_constants().for_each(|(name, value)| modules.add_constant(path, name, value));
            workgroup_size = module.ir.entry_points[0].workgroup_size;
            let file = format!("{}.{}", rust::module_name(path), compiled.len());
            let (storage_images, wgsl) = (module.storage_images(), module.wgsl());
            let spirv = spirv_out::write(module)?;
            let bytes = spirv.words().iter().flat_map(|word| word.to_le_bytes()).collect_vec();
            fs::write(out.join(format!("{file}.spv.z")), compress_to_vec(&bytes, COMPRESSION_LEVEL))?;
            fs::write(out.join(format!("{file}.wgsl.z")), compress_to_vec(wgsl.as_bytes(), COMPRESSION_LEVEL))?;
            let form = |formats: Vec<String>| {
                let chosen =
                    |name: &String| stand_ins.iter().position(|it| it == name).map_or(name, |at| &formats[at]).clone();
                Ok(rust::Form {
                    spirv_edits: spirv_out::formats::edits(&spirv, &stand_ins, &formats)?,
                    wgsl_preamble: source.preamble(&fast_paths, &formats),
                    storage_images: storage_images.iter().map(|(number, format)| (*number, chosen(format))).collect(),
                    formats,
                })
            };
            let forms = source.formats().map(form).collect::<Result<_>>()?;
            compiled.push(rust::Compiled { fast_paths, file, forms });
        }
        modules.add_shader(path, workgroup_size, &bindings.into_values().collect_vec(), &compiled);
        Ok(())
    }
}

fn read_folder(folder: &Path, prefix: &str, files: &mut HashMap<String, String>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            read_folder(&entry.path(), &format!("{name}/"), files)?;
        } else if name.ends_with(".wgsl") {
            files.insert(name, fs::read_to_string(entry.path())?);
        }
    }
    Ok(())
}

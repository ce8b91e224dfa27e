//! Writes the Rust that describes the shaders: a module for each WGSL file.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::reflect::{Argument, Binding};

pub struct Field {
    pub name: String,
    pub rust_type: String,
    pub offset: u32,
}

/// A shader compiled for one set of fast paths.
pub struct Compiled<'a> {
    pub fast_paths: Vec<&'a str>,
    /// The name of its deflated `.spv` and `.wgsl` files.
    pub file: String,
    pub forms: Vec<Form>,
}

/// What one choice of storage formats makes of it.
pub struct Form {
    pub formats: Vec<String>,
    pub spirv_edits: Vec<(usize, u32)>,
    pub wgsl_preamble: String,
    pub storage_images: Vec<(u32, String)>,
}

impl Compiled<'_> {
    /// The variants, as Rust, where `code` names its static `Code`.
    fn variants(&self, code: String) -> impl Iterator<Item = String> {
        let fast = self.fast_paths.iter().map(|path| format!(".union(FastPaths::{})", path.to_uppercase())).join("");
        self.forms.iter().map(move |Form { formats, spirv_edits, wgsl_preamble, storage_images }| {
            let formats = formats.iter().map(|format| format!("framelift_core::Format::{format}")).join(", ");
            let images = storage_images.iter().map(|(at, format)| format!("({at}, framelift_core::Format::{format})"));
            format!(
                "Variant {{ fast_paths: FastPaths::empty(){fast}, formats: &[{formats}], storage_images: &[{}],
                    code: &{code}, spirv_edits: &{spirv_edits:?}, wgsl_preamble: {wgsl_preamble:?} }}",
                images.format(", ")
            )
        })
    }
}

/// Items by module and name.
#[derive(Default)]
pub struct Modules {
    items: BTreeMap<String, BTreeMap<String, String>>,
    shaders: Vec<String>,
}

/// The Rust module of the WGSL file at `path`.
pub fn module_name(path: &str) -> String {
    path.trim_end_matches(".wgsl").replace(['/', '.'], "_")
}

impl Modules {
    fn add(&mut self, path: &str, name: &str, item: String) {
        self.items.entry(module_name(path)).or_default().insert(name.into(), item);
    }

    /// Returns the struct's path, as seen from any of the modules.
    pub fn add_struct(&mut self, path: &str, name: &str, size: u32, fields: &[Field]) -> String {
        let declarations = fields.iter().map(|f| format!("pub {}: {},", f.name, f.rust_type)).join(" ");
        let writes = fields.iter().map(|f| format!("self.{}.write(&mut bytes[{}..]);", f.name, f.offset)).join(" ");
        let item = format!(
            "#[derive(Clone, Copy, Debug)] pub struct {name} {{ {declarations} }}
            impl Uniform for {name} {{ const SIZE: usize = {size}; fn write(&self, bytes: &mut [u8]) {{ {writes} }} }}"
        );
        self.add(path, name, item);
        format!("super::{}::{name}", module_name(path))
    }

    pub fn add_constant(&mut self, path: &str, name: &str, value: u32) {
        self.add(path, name, format!("pub const {name}: u32 = {value};"));
    }

    pub fn add_shader(&mut self, path: &str, group: [u32; 3], bindings: &[Binding], compiled: &[Compiled]) {
        let (mut fields, mut arguments) = (String::new(), String::new());
        for Binding { name, argument, .. } in bindings {
            let (rust_type, call) = match argument {
                Argument::Constants { rust_type } => (Some(rust_type.as_str()), format!("constants(&self.{name})")),
                Argument::Image => (Some("framelift_core::Image"), format!("image(self.{name})")),
                Argument::Buffer => (Some("framelift_core::Buffer"), format!("buffer(self.{name})")),
                Argument::Nothing => (None, "sampler()".into()),
            };
            fields.extend(rust_type.map(|rust_type| format!("pub {name}: {rust_type}, ")));
            arguments += &format!("arguments.{call}; ");
        }
        let bindings = bindings.iter().format_with(", ", |Binding { name, number, kind, .. }, emit| {
            emit(&format_args!("Binding {{ name: {name:?}, number: {number}, kind: BindingKind::{kind} }}"))
        });
        for (index, Compiled { file, .. }) in compiled.iter().enumerate() {
            let [spirv, wgsl] =
                ["spv", "wgsl"].map(|kind| format!("include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{file}.{kind}.z\"))"));
            let item = format!("static CODE_{index}: Code = Code {{ spirv: {spirv}, wgsl: {wgsl} }};");
            self.add(path, &format!("CODE_{index}"), item);
        }
        let variants =
            compiled.iter().enumerate().flat_map(|(index, it)| it.variants(format!("CODE_{index}"))).join(", ");
        let label = path.trim_end_matches(".wgsl");
        let item = format!(
            "pub static SHADER: Shader =
                Shader {{ name: {label:?}, workgroup_size: {group:?}, bindings: &[{bindings}], variants: &[{variants}] }};
            #[derive(Clone, Copy, Debug)] pub struct Pass {{ {fields}}}
            impl framelift_core::Pass for Pass {{
                fn shader() -> &'static Shader {{ &SHADER }}
                fn bind(&self, arguments: &mut framelift_core::Arguments<'_>) {{ {arguments}}}
            }}"
        );
        self.add(path, "Pass", item);
        self.shaders.push(format!("&{}::SHADER", module_name(path)));
    }

    pub fn finish(self) -> String {
        let (count, all) = (self.shaders.len(), self.shaders.join(", "));
        let mut text = format!(
            "/// Every shader of this crate.
            #[allow(dead_code)] pub static ALL: [&framelift_core::shader::Shader; {count}] = [{all}];\n"
        );
        for (module, items) in self.items {
            text += &format!(
                "#[allow(missing_docs, clippy::all)] pub mod {module} {{ use framelift_core::shader::*;\n{}\n}}\n",
                items.values().join("\n")
            );
        }
        text
    }
}

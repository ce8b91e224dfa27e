//! Parses and validates one variant, numbers its bindings, and describes them.

use anyhow::{Result, anyhow, bail, ensure};
use itertools::Itertools;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, ArraySize, Handle, ImageClass, ResourceBinding, ScalarKind, StorageAccess, Type, TypeInner};

use crate::rust::{Field, Modules};
use crate::source::{Expanded, SWITCHES_STAND_IN};

#[derive(Clone)]
pub struct Binding {
    pub name: String,
    pub number: u32,
    /// A `BindingKind`, as Rust.
    pub kind: String,
    pub argument: Argument,
}

/// What an effect gives for a binding.
#[derive(Clone)]
pub enum Argument {
    Constants { rust_type: String },
    Image,
    Buffer,
    Nothing,
}

pub struct Module<'a> {
    pub ir: naga::Module,
    info: ModuleInfo,
    source: Expanded<'a>,
}

pub fn validator() -> Validator {
    Validator::new(ValidationFlags::all(), Capabilities::all())
}

impl<'a> Module<'a> {
    pub fn parse(source: Expanded<'a>) -> Result<Self> {
        let text = &source.text;
        let located = |location, message: String| {
            let line = source.origin(location);
            anyhow!("src/{}:{}\n{message}", line.file, line.number)
        };
        let mut ir =
            naga::front::wgsl::parse_str(text).map_err(|e| located(e.location(text), e.emit_to_string(text)))?;
        ensure!(
            ir.entry_points.len() == 1 && ir.entry_points[0].name == "main",
            "a shader has one entry point, `main`"
        );
        let bound = ir.global_variables.iter_mut().map(|(_, global)| global).filter(|global| {
            matches!(global.space, AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Handle)
        });
        // By name, because naga orders globals by first use, which differs between variants.
        for (binding, global) in (0..).zip(bound.sorted_by_key(|global| global.name.clone())) {
            global.binding = Some(ResourceBinding { group: 0, binding });
        }
        let info = validator().validate(&ir).map_err(|e| located(e.location(text), e.emit_to_string(text)))?;
        Ok(Self { ir, info, source })
    }

    /// The bindings that the entry point uses. The structs of its uniforms are added to `modules`.
    pub fn bindings(&self, modules: &mut Modules) -> Result<Vec<Binding>> {
        let uses = self.info.get_entry_point(0);
        let mut bindings = Vec::new();
        for (handle, global) in self.ir.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty()) {
            let (Some(binding), Some(name)) = (global.binding, global.name.clone()) else { continue };
            let (kind, argument) = match (global.space, &self.ir.types[global.ty].inner) {
                (AddressSpace::Uniform, _) => {
                    ("Constants".into(), Argument::Constants { rust_type: self.rust_type(global.ty, modules)? })
                }
                (AddressSpace::Storage { access }, _) => {
                    (format!("Buffer {{ written: {} }}", access.contains(StorageAccess::STORE)), Argument::Buffer)
                }
                (_, TypeInner::Sampler { .. }) if name == "linear_clamp" || name == "nearest_clamp" => {
                    (format!("Sampler {{ linear: {} }}", name == "linear_clamp"), Argument::Nothing)
                }
                (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => {
                    ("StorageImage".into(), Argument::Image)
                }
                (_, TypeInner::Image { class, .. }) => {
                    let integer = matches!(class, ImageClass::Sampled { kind: ScalarKind::Uint, .. });
                    let linear = |sampler: Handle<naga::GlobalVariable>| {
                        self.ir.global_variables[sampler].name.as_deref() == Some("linear_clamp")
                    };
                    let filtered = uses.sampling_set.iter().any(|key| key.image == handle && linear(key.sampler));
                    (format!("SampledImage {{ filtered: {filtered}, integer: {integer} }}"), Argument::Image)
                }
                _ => bail!("`{name}` is not an image, a buffer, `linear_clamp` or `nearest_clamp`"),
            };
            bindings.push(Binding { name, number: binding.binding, kind, argument });
        }
        Ok(bindings)
    }

    /// Its constants of type `u32`, by name.
    pub fn integer_constants(&self) -> impl Iterator<Item = (&str, u32)> {
        self.ir.constants.iter().filter_map(|(_, constant)| match self.ir.global_expressions[constant.init] {
            naga::Expression::Literal(naga::Literal::U32(value)) => Some((constant.name.as_deref()?, value)),
            _ => None,
        })
    }

    /// The text after its preamble, with its binding numbers written in, and without comment lines and indentation.
    pub fn wgsl(&self) -> String {
        let mut text = self.source.text.clone();
        let globals = &self.ir.global_variables;
        let bound =
            globals.iter().filter_map(|(handle, global)| Some((globals.get_span(handle).to_range()?, global.binding?)));
        for (span, ResourceBinding { binding, .. }) in bound.sorted_by_key(|(span, _)| span.start).rev() {
            text.insert_str(span.start, &format!("@group(0) @binding({binding}) "));
        }
        let text = text.replace(&format!("var<private> switches = {SWITCHES_STAND_IN}u;"), "override switches: u32;");
        text.lines().skip(1).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//")).join("\n")
    }

    /// The binding number and format of each storage image.
    pub fn storage_images(&self) -> Vec<(u32, String)> {
        let describe = |(_, global): (_, &naga::GlobalVariable)| match self.ir.types[global.ty].inner {
            TypeInner::Image { class: ImageClass::Storage { format, .. }, .. } => {
                Some((global.binding?.binding, format!("{format:?}")))
            }
            _ => None,
        };
        self.ir.global_variables.iter().filter_map(describe).collect()
    }

    fn rust_type(&self, handle: Handle<Type>, modules: &mut Modules) -> Result<String> {
        let scalar = |scalar: naga::Scalar| match (scalar.kind, scalar.width) {
            (ScalarKind::Float, 4) => Ok("f32"),
            (ScalarKind::Uint, 4) => Ok("u32"),
            (ScalarKind::Sint, 4) => Ok("i32"),
            _ => Err(anyhow!("constants are made of f32, u32 and i32")),
        };
        let ty = &self.ir.types[handle];
        Ok(match ty.inner {
            TypeInner::Scalar(of) => scalar(of)?.into(),
            TypeInner::Vector { size, scalar: of } => format!("[{}; {}]", scalar(of)?, size as u8),
            TypeInner::Matrix { columns, rows: naga::VectorSize::Quad, .. } => format!("[[f32; 4]; {}]", columns as u8),
            TypeInner::Array { base, size: ArraySize::Constant(count), stride }
                if stride == self.ir.types[base].inner.size(self.ir.to_ctx()) =>
            {
                format!("[{}; {count}]", self.rust_type(base, modules)?)
            }
            TypeInner::Struct { ref members, span } => {
                let mut fields = Vec::new();
                for member in members {
                    let (name, rust_type) =
                        (member.name.clone().unwrap_or_default(), self.rust_type(member.ty, modules)?);
                    fields.push(Field { name, rust_type, offset: member.offset });
                }
                let file = self.source.origin(Some(self.ir.types.get_span(handle).location(&self.source.text))).file;
                modules.add_struct(file, ty.name.as_deref().unwrap_or_default(), span, &fields)
            }
            ref other => bail!("{other:?} has padding inside; use vectors and matrices of four rows"),
        })
    }
}

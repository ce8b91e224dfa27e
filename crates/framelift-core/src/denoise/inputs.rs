//! Imports a frame that has kept the contract.

use super::contract::{MOTION_FORMATS, depth_formats, input_formats, normal_formats};
use super::destination::Destination;
use super::lens::{Viewpoint, to_linear_depth};
use super::{DenoiseFrame, DenoiseOptions, NormalEncoding, Signal, SignalImages, Signals};
use crate::shaders::denoise_host_surface::Geometry;
use crate::{FormatSet, HostImage, Imports, Result, Target, View};

/// Squares of distances must stay finite.
const MAX_DEPTH: f32 = 1e15;

/// The images that all signals share.
pub struct Guides {
    pub depth: View,
    pub normal_roughness: View,
    pub motion: View,
    diffuse_albedo: Option<View>,
    specular_albedo: Option<View>,
    pub viewpoint: Viewpoint,
    pub geometry: Geometry,
}

impl Guides {
    pub fn import<I: HostImage>(
        options: &DenoiseOptions,
        frame: &DenoiseFrame<I>,
        imports: &mut Imports<I>,
    ) -> Result<Self> {
        let depth = imports.input("depth", &frame.depth, depth_formats(options.depth))?;
        let formats = normal_formats(options.normals);
        let normal_roughness = imports.input("normal_roughness", &frame.normal_roughness, formats)?;
        let motion = imports.input("motion", &frame.motion, MOTION_FORMATS)?;
        let mut albedo = |field, image: &Option<I>| {
            image.as_ref().map(|image| imports.input(field, image, FormatSet::COLOR)).transpose()
        };
        let diffuse_albedo = albedo("diffuse_albedo", &frame.diffuse_albedo)?;
        let specular_albedo = albedo("specular_albedo", &frame.specular_albedo)?;

        let viewpoint = Viewpoint::new(&frame.camera, depth.rect.size, frame.jitter);
        let geometry = Geometry {
            rotation: viewpoint.rotation.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]),
            to_linear: to_linear_depth(&frame.camera, options.depth),
            depth_bound_bits: frame.depth_bounds.map(|bound| bound.abs().min(MAX_DEPTH).to_bits()),
            depth_origin: depth.rect.origin(),
            normals_origin: normal_roughness.rect.origin(),
            normal_scale: if options.normals == NormalEncoding::Signed { 1.0 } else { 2.0 },
            octahedral: (options.normals == NormalEncoding::Octahedral).into(),
        };
        Ok(Self { depth, normal_roughness, motion, diffuse_albedo, specular_albedo, viewpoint, geometry })
    }

    /// The albedo of a signal's lobe. A scalar signal reads none, and binds another image in its place.
    pub fn albedo(&self, signal: Signal) -> View {
        let albedo = if Signals::DIFFUSE.has(signal) { self.diffuse_albedo } else { self.specular_albedo };
        albedo.unwrap_or(self.motion)
    }
}

/// A signal's input and output.
pub fn import_signal<I: HostImage>(
    signal: Signal,
    given: &SignalImages<I>,
    destination: &Destination,
    imports: &mut Imports<I>,
) -> Result<(View, Target)> {
    let target = destination.target(signal.output_field(), &given.output, imports)?;
    let input = match given.input.info().identity == given.output.info().identity {
        true => imports.in_place(signal.input_field(), &given.input, target.host)?,
        false => imports.input(signal.input_field(), &given.input, input_formats(signal))?,
    };
    Ok((input, target))
}

//! The images of one frame of the room.

use framelift_core::{Capabilities, Format, Result, Size};
use framelift_offline::{Gpu, Texture};

macro_rules! planes {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What the path tracer writes. The four radiance signals have their albedo divided out, and hold in alpha
        /// the length of their first ray.
        #[derive(Clone, Debug)]
        pub struct RoomPlanes<I> {
            $($(#[$doc])* pub $name: I,)*
        }

        impl<I> RoomPlanes<I> {
            /// Makes something of each plane, given its name.
            pub fn try_map<T>(&self, mut make: impl FnMut(&'static str, &I) -> Result<T>) -> Result<RoomPlanes<T>> {
                Ok(RoomPlanes { $($name: make(stringify!($name), &self.$name)?,)* })
            }

            pub(super) fn zip<'a, T>(&'a self, other: &'a RoomPlanes<T>) -> RoomPlanes<(&'a I, &'a T)> {
                RoomPlanes { $($name: (&self.$name, &other.$name),)* }
            }
        }
    };
}

planes! {
    /// The lamp's light on the diffuse lobe.
    direct_diffuse,
    /// The lamp's light on the specular lobe.
    direct_specular,
    /// All other light on the diffuse lobe, but the sun's.
    indirect_diffuse,
    /// Reflections.
    indirect_specular,
    /// How far away the sun's nearest blocker is; the largest half float where there is none.
    sun_blocker_distance,
    /// The share of samples that see the sun: what a denoiser makes of `sun_blocker_distance`.
    sun_visibility,
    /// The share of diffuse rays that are free for a metre. The picture does not use it.
    ambient_occlusion,
    /// The same for specular rays.
    specular_occlusion,
    /// Inverted, infinite device depth.
    depth,
    /// The distance along the view axis.
    linear_depth,
    /// The world-space normal, and in alpha the roughness whose square is GGX's width.
    normal_roughness,
    /// To the previous frame: x and y in pixels, and z as previous minus current linear depth.
    motion,
    /// What the diffuse signals are multiplied by.
    diffuse_albedo,
    /// What the specular signals are multiplied by.
    specular_albedo,
    /// What the sun adds to the picture where it is fully visible.
    sunlight,
    /// The lamp and the window themselves.
    emission,
}

impl RoomPlanes<Format> {
    /// The formats on a device: one channel for the scalar signals, where shaders may write that.
    pub fn formats(capabilities: &Capabilities) -> Self {
        let (half, share) = (Format::Rgba16Float, capabilities.storable(Format::R8Unorm, Format::Rgba8Unorm));
        Self {
            direct_diffuse: half,
            direct_specular: half,
            indirect_diffuse: half,
            indirect_specular: half,
            sun_blocker_distance: capabilities.storable(Format::R16Float, half),
            sun_visibility: share,
            ambient_occlusion: share,
            specular_occlusion: share,
            depth: Format::R32Float,
            linear_depth: Format::R32Float,
            normal_roughness: half,
            motion: half,
            diffuse_albedo: half,
            specular_albedo: half,
            sunlight: half,
            emission: half,
        }
    }
}

impl RoomPlanes<Texture> {
    /// New textures for pictures of `size`.
    pub fn new(gpu: &Gpu, size: Size) -> Result<Self> {
        RoomPlanes::formats(&gpu.info().capabilities).try_map(|_, &format| gpu.texture(format, size))
    }
}

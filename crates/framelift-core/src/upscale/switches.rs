/// The options that are fixed with a pipeline, as `switches.wgsl` takes them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Switches {
    pub srgb_encoded: bool,
    pub keeps_alpha: bool,
    pub checkerboard: bool,
    pub debug_views: bool,
}

impl Switches {
    pub fn bits(self) -> u32 {
        let Self { srgb_encoded, keeps_alpha, checkerboard, debug_views } = self;
        [debug_views, checkerboard, keeps_alpha, srgb_encoded].into_iter().fold(0, |bits, on| bits << 1 | u32::from(on))
    }
}

//! Back ends keep bindings from frame to frame. Whatever a recording names must still be what is bound.

use framelift::{Capabilities, Effect, FormatSet, HostImage, Image, Imports, Lifetime, Pipeline, Plan};
use framelift::{Format, Result, Size};
use framelift::{Recording, Role};
use framelift_offline::{FeatureLevel, Gpu, Pixels, Runner};
use framelift_scenes::shaders::{copy_groups8, copy_groups16};

const SIZE: Size = Size::new(8, 8);
const FORMAT: Format = Format::Rgba16Float;

/// Hands a picture on through images of its own.
struct Relay {
    stops: [Image; 5],
    narrow: Pipeline<copy_groups8::Pass>,
    wide: Pipeline<copy_groups16::Pass>,
}

struct Route<I> {
    ends: [I; 2],
    stops: std::ops::Range<usize>,
    is_wide: bool,
}

impl Effect for Relay {
    type Options = ();
    type Frame<I: HostImage> = Route<I>;
    type State = ();
    type Outcome = ();

    fn new((): &(), _: &Capabilities, plan: &mut Plan) -> Result<Self> {
        let stops = std::array::from_fn(|_| plan.image("stop", FORMAT, SIZE, Lifetime::Scratch));
        Ok(Self { stops, narrow: plan.pipeline(&[])?, wide: plan.pipeline(&[])? })
    }

    fn record<I: HostImage>(
        &self,
        (): &mut (),
        route: &Route<I>,
        imports: &mut Imports<I>,
        recording: &mut Recording,
    ) -> Result<()> {
        let formats = FormatSet::of(&[FORMAT]);
        let mut source = imports.input("start", &route.ends[0], formats)?.image;
        let end = imports.add("end", &route.ends[1], formats, Role::StorageOutput)?.image;
        for copy in route.stops.clone().map(|stop| self.stops[stop % self.stops.len()]).chain([end]) {
            match route.is_wide {
                true => recording.cover(self.wide, SIZE, copy_groups16::Pass { source, copy }),
                false => recording.cover(self.narrow, SIZE, copy_groups8::Pass { source, copy }),
            }
            source = copy;
        }
        Ok(())
    }
}

#[test]
fn frames_that_differ_in_passes_and_images_each_bind_their_own() {
    let gpu = Gpu::for_tests(FeatureLevel::Baseline);
    let mut relay = Runner::<Relay>::new(&gpu, &()).unwrap();
    // The long routes of both pipelines together take more sets than a pool holds.
    let most = Recording::MAX_STEPS - 1;
    let routes =
        [(0..3, false), (0..3, false), (1..4, false), (1..3, true), (0..most, true), (0..most, false), (2..5, true)];
    for (number, (stops, is_wide)) in (1_u8..).zip(routes) {
        let picture = Pixels::from_fn(FORMAT, SIZE, |x, y| [x as f32, y as f32, number.into(), 1.0]);
        // New textures each time, which may get the handles of the last.
        let ends = [gpu.texture_from(&picture).unwrap(), gpu.texture(FORMAT, SIZE).unwrap()];
        relay.run(&Route { ends: ends.clone(), stops, is_wide }).unwrap();
        relay.finish().unwrap();
        assert_eq!(gpu.download(&ends[1]).unwrap(), picture, "frame {number}");
    }
}

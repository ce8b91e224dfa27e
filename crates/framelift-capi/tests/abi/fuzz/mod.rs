//! Wild arguments for the entry points. Handles and pointers stay sound, since nothing could check those.
//! `./dev fuzz` runs many more cases.

mod calls;
mod creation;
mod frames;

use std::ffi::CStr;
use std::mem::offset_of;

use framelift_c::error::{FL_FAILED, FL_OK, fl_last_error, fl_result};
use framelift_c::image::fl_image;
use framelift_c::input::fl_rect;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const EDGES: [u32; 12] = [0, 1, 2, 255, 256, 4096, 16_384, 16_385, 65_536, i32::MAX as u32, 1 << 31, u32::MAX];
const FLOATS: [f32; 14] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::MAX,
    f32::MIN,
    1e-40,
    1e-20,
    1e20,
    1e6,
    -0.0,
    -1.0,
    0.5,
    1.0,
    3.0,
];

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// Four bytes that mean something as a count, a size, a constant or a float.
fn word() -> impl Strategy<Value = u32> {
    prop_oneof![3 => 0..6_u32, 1 => 0..40_u32, 2 => select(&EDGES[..]), 3 => select(&FLOATS[..]).prop_map(f32::to_bits), 1 => any::<u32>()]
}

/// One change to a struct.
#[derive(Clone, Copy, Debug)]
struct Edit {
    how: u8,
    place: Index,
    other: Index,
    word: u32,
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let edit = (0..12_u8, any::<[Index; 2]>(), word());
    prop::collection::vec(edit.prop_map(|(how, [place, other], word)| Edit { how, place, other, word }), 1..4)
}

/// Where a struct has what cannot be set at random, as offsets.
#[derive(Clone, Default)]
struct Shape {
    images: Vec<usize>,
    /// Handles and pointers.
    sound: Vec<usize>,
}

macro_rules! offsets {
    ($type:ty: $($($field:ident).+),*) => { vec![$(std::mem::offset_of!($type, $($field).+)),*] };
}
use offsets;

/// A struct with room behind it for any `struct_size` that the library believes.
#[repr(C)]
struct Roomy<T>(T, [u8; 4096]);

impl Shape {
    fn with_images(images: Vec<usize>) -> Self {
        Self { images, sound: Vec::new() }
    }

    /// A changed copy of `sound`. Unless it `lies`, each image is still as described, so the GPU may be given it.
    fn mangle<T>(&self, sound: &T, edits: &[Edit], lies: bool) -> Box<Roomy<T>> {
        let within = |starts: &[usize], bytes, at| starts.iter().any(|&start| (start..start + bytes).contains(&at));
        let is_free = |&at: &usize| !within(&self.images, size_of::<fl_image>(), at) && !within(&self.sound, 8, at);
        let free = Vec::from_iter((0..size_of::<T>()).step_by(4).filter(is_free));
        let rect = offset_of!(fl_image, rect);
        let described = if lies {
            offset_of!(fl_image, format)..offset_of!(fl_image, metal)
        } else {
            rect..rect + size_of::<fl_rect>()
        };
        // SAFETY: the interface's structs are plain data, of which any bytes are a value, and each offset is within it.
        unsafe {
            let mut copy = Box::new(Roomy(std::ptr::read(sound), [0; 4096]));
            let start = (&raw mut copy.0).cast::<u8>();
            let set = |at: usize, word: u32| start.add(at).cast::<u32>().write(word);
            let image = |index: Index| start.add(*index.get(&self.images)).cast::<fl_image>();
            for &Edit { how, place, other, word } in edits {
                match if self.images.is_empty() { how.max(5) } else { how } {
                    0 => (*image(place)).image = Default::default(),
                    1 if lies => *image(place) = *image(other),
                    1 | 2 => {
                        let [x, y, width, height] = word.to_le_bytes().map(|part| u32::from(part % 16));
                        (*image(place)).rect = fl_rect { x, y, size: framelift::Size::new(width, height).into() };
                    }
                    3 | 4 => {
                        set(place.get(&self.images) + described.start + 4 * other.index(described.len() / 4), word)
                    }
                    // Both halves of a size or of a time, or a row of a matrix.
                    6 | 7 => free[place.index(free.len())..].iter().take(2 << (how - 6)).for_each(|&at| set(at, word)),
                    _ => set(*place.get(&free), word),
                }
            }
            copy
        }
    }
}

/// Whether a call was taken. It may be refused, with a reason, but must not hit a bug.
#[track_caller]
fn taken(result: fl_result) -> bool {
    // SAFETY: the text is never null.
    let reason = unsafe { CStr::from_ptr(fl_last_error()) };
    assert!(result == FL_OK || (result != FL_FAILED && !reason.is_empty()), "{result}: {reason:?}");
    result == FL_OK
}

//! The lettering of the scene's signs and its HUD.

pub use framelift_font::{HEIGHT_DOTS, columns};

/// The lines that `text.wgsl` names.
const LINES: [&str; 8] = [
    "FRAMELIFT",
    "FERRY TO THE FAIR AT 18:45",
    "BIG WHEEL 3.50, BOATS 7.20",
    "QUAY 9 - MIND THE JUGGLERS",
    "LANTERNS AT DUSK - FAIR - ",
    "HARBOUR FAIR",
    "N . + . E . + . S . + . W ",
    "0123456789",
];
const LINE_DOTS: usize = 156;

/// The contents of the shaders' `text` buffer.
pub(crate) fn buffer() -> Vec<u8> {
    let dots = LINES.iter().flat_map(|line| columns(line).chain(std::iter::repeat(0)).take(LINE_DOTS));
    dots.flat_map(|column| u32::from(column).to_ne_bytes()).collect()
}

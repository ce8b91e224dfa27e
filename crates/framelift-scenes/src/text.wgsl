// The scene's lettering. `text.rs` lays out the lines, in this order.

const TITLE_LINE = 0u;
const SMALL_PRINT_LINE = 1u;
const TICKER_LINE = 4u;
const STATUS_LINE = 5u;
const COMPASS_LINE = 6u;
const DIGITS_LINE = 7u;

const LINE_DOTS = 156.0;
const GLYPH_DOTS = vec2f(6.0, 7.0);

// A word for each column of dots, the top dot in the lowest bit.
var<storage> text: array<u32>;

// `dots` counts right and down from the line's top left corner.
fn is_inked(line: u32, dots: vec2f) -> bool {
    let inside = clamp(dots, vec2f(0.0), vec2f(LINE_DOTS, GLYPH_DOTS.y) - 0.001);
    return all(inside == dots) && ((text[line * u32(LINE_DOTS) + u32(inside.x)] >> u32(inside.y)) & 1u) != 0u;
}

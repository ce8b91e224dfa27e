// For each tile of the picture, running means of the light that came in and of what was cut off as fireflies.

struct Account {
    brightness: f32,
    withheld: f32,
    pixels: f32,
    frames: f32,
}

const LEDGER_TILE_PX = 16.0;

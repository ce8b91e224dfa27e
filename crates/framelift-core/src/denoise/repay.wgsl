// Turns the light withheld from fireflies into a gain that is smooth in space and time. As a gain, it brightens no
// shadow. One thread per tile of the ledger.

#include "denoise/ledger.wgsl"

struct Constants {
    tiles: vec2i,
    tiles_per_row: i32,
}

var<uniform> constants: Constants;
var<storage, read> ledger: array<Account>;
var gains: texture_storage_2d<rgba16float, write>;

// Wide enough to hold many fireflies, so that the gain does not pulse with each.
const RADIUS_TILES = 3;
// Past this, what was kept says too little about where the light belongs.
const MAX_GAIN = 8.0;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let tile = vec2i(id.xy);
    if any(tile >= vec2i(textureDimensions(gains))) {
        return;
    }
    var sum = vec2(0.0);
    let last = min(tile + RADIUS_TILES, constants.tiles - 1);
    for (var y = max(tile.y - RADIUS_TILES, 0); y <= last.y; y++) {
        for (var x = max(tile.x - RADIUS_TILES, 0); x <= last.x; x++) {
            let account = ledger[y * constants.tiles_per_row + x];
            let tent = vec2f(RADIUS_TILES + 1 - abs(vec2(x, y) - tile));
            sum += tent.x * tent.y * vec2(account.brightness, account.withheld);
        }
    }
    let gain = 1.0 + sum.y / max(sum.x - sum.y, 1e-20);
    textureStore(gains, tile, vec4(min(gain, MAX_GAIN)));
}

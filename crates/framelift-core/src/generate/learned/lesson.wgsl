// Shows four of the numbers that the network chooses from, for training. One thread per display pixel.

#include "generate/display.wgsl"
#include "generate/learned/guesses.wgsl"

struct Constants {
    plane: u32,
}

var<uniform> constants: Constants;

const LESSON_PLANES: u32 = 10;

@compute @workgroup_size(16, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy);
    if any(pixel >= display.size) {
        return;
    }
    // Every pass over the guesses binds the same things.
    _ = textureDimensions(earlier_color) + textureDimensions(later_color);
    let shown = picture_position(pixel);
    let guesses = guesses_at(shown);
    var planes: array<vec4f, LESSON_PLANES> = array(
        guesses.main - shown.xyxy,
        guesses.other - shown.xyxy,
        guesses.rival - shown.xyxy,
        guesses.speck - shown.xyxy,
        guesses.ground - shown.xyxy,
        guesses.seen,
        guesses.notes,
        guesses.rule,
        vec4(guesses.sureness, relighting(), 0.0),
        protection_at(shown),
    );
    textureStore(output, display.output_origin + pixel, clamp(planes[constants.plane], vec4(-MAX_HALF), vec4(MAX_HALF)));
}

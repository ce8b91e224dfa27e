// Puts the UI of one real frame over the generated scene. The shader declares `protected_share`: how much of a pixel
// that the automatic mode has marked comes from that frame.

#include "hud/protection.wgsl"

// The UI planes, or the finished frames.
var earlier_overlay: texture_2d<f32>;
var later_overlay: texture_2d<f32>;

// The squared change of light behind a pixel at which it says as much of the UI's opacity as the bounds do.
const TELLING_CHANGE = 1e-5;

fn overlay_at(pixel: vec2i, later: bool) -> vec4f {
    if later {
        return finite4(textureLoad(later_overlay, overlay.origins.zw + pixel, 0));
    }
    return finite4(textureLoad(earlier_overlay, overlay.origins.xy + pixel, 0));
}

fn scene_at(pixel: vec2i, later: bool) -> vec4f {
    if later {
        return finite4(textureLoad(later_color, frames.origins.zw + pixel, 0));
    }
    return finite4(textureLoad(earlier_color, frames.origins.xy + pixel, 0));
}

fn under_plane(scene: vec4f, ui: vec4f) -> vec4f {
    let alpha = saturate(ui.a);
    let premultiplied = overlay.premultiplied != 0u;
    if alpha == 0.0 && (!premultiplied || all(ui.rgb == vec3(0.0))) {
        return scene;
    }
    let ui_light = to_light(ui.rgb, overlay.coding) * select(alpha, 1.0, premultiplied);
    let light = to_light(scene.rgb, frames.coding) * (1.0 - alpha) + ui_light;
    return vec4(from_light(light, frames.coding), mix(scene.a, 1.0, alpha));
}

// How much of the scene's light passes the UI, given a pixel with and without it in this frame and in the other.
fn transmittance(finished: vec3f, bare: vec3f, other_finished: vec3f, other_bare: vec3f) -> f32 {
    // UI gives no less light than black and no more than the peak, which bounds what can pass it.
    let peak = vec3(frames.coding.peak);
    let by_black = (abs(finished) + 1e-5) / (abs(bare) + 1e-5);
    let bounds = min(by_black, (abs(peak - finished) + 1e-5) / (abs(peak - bare) + 1e-5));
    let most = saturate(min(bounds.r, min(bounds.g, bounds.b)));
    // Where the UI did not change, the pixel changed by that share of the scene's change.
    let cause = bare - other_bare;
    let effect = finished - other_finished;
    let fitted = (dot(effect, cause) + most * TELLING_CHANGE) / (dot(cause, cause) + TELLING_CHANGE);
    let residual = effect - saturate(fitted) * cause;
    let ui_changed = dot(residual, residual) / (dot(residual, residual) + 0.05 * dot(cause, cause) + TELLING_CHANGE);
    return mix(clamp(fitted, 0.0, most), most, ui_changed);
}

fn under_finished(scene: vec4f, pixel: vec2i, later: bool) -> vec4f {
    let finished = overlay_at(pixel, later);
    let bare = scene_at(pixel, later);
    if all(finished.rgb == bare.rgb) {
        return scene;
    }
    let coding = frames.coding;
    let finished_light = to_light(finished.rgb, coding);
    let bare_light = to_light(bare.rgb, coding);
    let other_finished = to_light(overlay_at(pixel, !later).rgb, coding);
    let other_bare = to_light(scene_at(pixel, !later).rgb, coding);
    let passed = transmittance(finished_light, bare_light, other_finished, other_bare);
    return vec4(from_light(finished_light + passed * (to_light(scene.rgb, coding) - bare_light), coding), finished.a);
}

// Where only the other frame has UI, the shown one has what replaced it, as when a digit changes.
fn marked_at(position: vec2f) -> f32 {
    let found = bilinear(protection, position / frames.size);
    return max(found.x, found.y);
}

// What the display shows at `pixel`, which is `position` in the picture: the generated colour with its UI, or a real
// frame as the host would show it.
fn displayed(generated: vec4f, pixel: vec2i, position: vec2f, real: bool) -> vec4f {
    let later = real || overlay.from_later != 0u;
    let interpolated = !real && all(position > vec2(0.0)) && all(position < frames.size);
    var scene = generated;
    if !interpolated {
        scene = scene_at(pixel, later);
    } else if frames.floats != 0u {
        scene = clamp(finite4(scene), vec4(-MAX_HALF), vec4(MAX_HALF));
    }
    if overlay.mode == HUD_PLANE {
        return under_plane(scene, overlay_at(pixel, later));
    }
    if overlay.mode == HUD_HUDLESS {
        if interpolated {
            return under_finished(scene, pixel, later);
        }
        return overlay_at(pixel, later);
    }
    if overlay.mode == HUD_AUTO && interpolated {
        let marked = marked_at(position);
        if marked > 0.0 {
            let shown = scene_at(pixel, later);
            return mix(scene, shown, protected_share(marked, position, scene, shown));
        }
    }
    return scene;
}

// Samples the lamp and the sun.

#include "room/view.wgsl"

const SUN_LIGHT = vec3f(9.0, 8.2, 7.0);
// Smoother surfaces find the lamp by reflecting it, since a sample of the lamp would hardly ever meet their lobe.
const MIN_LIT_ROUGHNESS = 0.1;

struct LightSample {
    direction: vec3f,
    // On a surface that faces it; black in shadow.
    irradiance: vec3f,
    // To what casts the shadow, or else to the light.
    distance: f32,
}

fn sample_lamp(surface: Surface) -> LightSample {
    let offset = room.lamp.xyz + LAMP_RADIUS * on_cap(roll(), -1.0) - surface.position;
    let distance = length(offset);
    let direction = offset / distance;
    let free = nearest_solid(Ray(surface.position, direction)).distance;
    let falloff = select(0.0, 1.0 / max(distance * distance, LAMP_RADIUS * LAMP_RADIUS), free > distance);
    return LightSample(direction, LAMP_TINT * room.lamp.w * falloff, min(free, distance));
}

fn sample_sun(surface: Surface) -> LightSample {
    let direction = normalize(room.to_sun + room.sun_radius_rad * on_cap(roll(), -1.0));
    let free = nearest_solid(Ray(surface.position, direction)).distance;
    let is_lit = is_pane(surface.position + direction * free);
    return LightSample(direction, SUN_LIGHT * select(0.0, room.daylight, is_lit), select(free, MAX_HALF, is_lit));
}

// What a white matte surface gives back.
fn matte_response(surface: Surface, light: LightSample) -> vec3f {
    return light.irradiance * saturate(dot(surface.normal, light.direction)) / PI;
}

fn gloss_response(surface: Surface, incoming: vec3f, light: LightSample) -> vec3f {
    let response = light.irradiance * gloss(surface, incoming, light.direction);
    return select(vec3f(0.0), response, surface.roughness >= MIN_LIT_ROUGHNESS);
}

// One sample of both lights on a white matte surface.
fn direct_light(surface: Surface) -> vec3f {
    var light = matte_response(surface, sample_lamp(surface));
    if room.daylight > 0.0 {
        light += matte_response(surface, sample_sun(surface));
    }
    return light;
}

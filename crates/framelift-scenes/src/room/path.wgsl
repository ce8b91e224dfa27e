// Follows paths through the room. Past the first surface, all but metals are purely matte, and there are no caustics.

#include "room/lights.wgsl"

// With the brightest walls, longer paths carry under 1% of the light.
const MAX_VERTICES = 20u;
// A path that carries less than this plays roulette.
const ROULETTE_WEIGHT = 0.5;
// What is nearer than this occludes.
const OCCLUSION_RADIUS = 1.0;

struct Path {
    ray: Ray,
    weight: vec3f,
    light: vec3f,
    // No surface so far has sampled the lamp, so meeting it counts.
    sees_lamp: bool,
    // How fast its footprint widens, and how wide it is.
    spread_rad: f32,
    width: f32,
}

fn lobe_rad(surface: Surface) -> f32 {
    return 2.0 * surface.roughness * surface.roughness;
}

// Starts from the first surface, with its albedo left out.
fn start_path(surface: Surface, incoming: vec3f, is_specular: bool) -> Path {
    let dice = roll();
    if is_specular {
        let bounce = specular_bounce(surface, incoming, dice);
        let weight = bounce.weight / specular_albedo_of(surface, incoming);
        let sees_lamp = surface.roughness < MIN_LIT_ROUGHNESS;
        return Path(Ray(surface.position, bounce.direction), weight, vec3f(0.0), sees_lamp, lobe_rad(surface), 0.0);
    }
    return Path(Ray(surface.position, diffuse_direction(surface.normal, dice)), vec3f(1.0), vec3f(0.0), false, 1.0, 0.0);
}

// Moves to `hit`, and takes what it emits.
fn arrive(path: ptr<function, Path>, hit: Hit) -> Surface {
    let surface = surface_at(path.ray, hit);
    path.light += select(path.weight * surface.emission, vec3f(0.0), hit.kind == LAMP && !path.sees_lamp);
    path.width += path.spread_rad * hit.distance;
    return surface;
}

// Takes the direct light on `surface`, and turns to the next.
fn scatter(path: ptr<function, Path>, surface: Surface) {
    if is_matte(surface) {
        path.weight *= surface.albedo;
        path.light += path.weight * direct_light(surface);
        path.ray = Ray(surface.position, diffuse_direction(surface.normal, roll()));
        path.sees_lamp = false;
        path.spread_rad = 1.0;
    } else {
        let bounce = specular_bounce(surface, path.ray.direction, roll());
        path.weight *= bounce.weight;
        path.ray = Ray(surface.position, bounce.direction);
        path.spread_rad += lobe_rad(surface);
    }
}

// Russian roulette, for a path that began with `full_weight`.
fn survives(path: ptr<function, Path>, full_weight: f32) -> bool {
    let survival = min(max(path.weight.r, max(path.weight.g, path.weight.b)) / (ROULETTE_WEIGHT * full_weight), 1.0);
    path.weight /= max(survival, 1e-6);
    return roll().x < survival;
}

struct Followed {
    light: vec3f,
    first_distance: f32,
    // Of the light that a white surface at `end` gives back; black if the path ran its whole course.
    end_weight: vec3f,
    end: Surface,
}

// Follows a path to its end, or to the first matte surface where it is wider than `end_width`.
fn follow(start: Path, end_width: f32) -> Followed {
    var path = start;
    var followed: Followed;
    for (var vertex = 0u; vertex < MAX_VERTICES; vertex++) {
        let hit = nearest(path.ray);
        followed.first_distance = select(followed.first_distance, hit.distance, vertex == 0u);
        followed.end = arrive(&path, hit);
        if is_matte(followed.end) && path.width > end_width {
            followed.end_weight = path.weight * followed.end.albedo;
            break;
        }
        scatter(&path, followed.end);
        if !survives(&path, 1.0) {
            break;
        }
    }
    followed.light = path.light;
    return followed;
}

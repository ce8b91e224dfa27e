// The light that arrives along a ray: an evening sun with hard shadows, the sky, one mirror bounce and sparks.

const TO_SUN = vec3f(-0.6, 0.43, 0.6746);
const SUNLIGHT = vec3f(3.3, 2.35, 1.5);
const SKYLIGHT = vec3f(0.16, 0.24, 0.44);
const HAZE = vec3f(1.9, 1.05, 0.62);
// Lifts a new ray clear of the surface that it leaves.
const CLEARANCE = 0.004;

fn sky(direction: vec3f, cloud: f32) -> vec3f {
    let height = max(direction.y, 0.0);
    let glow = 1.0 / (1.0 + 22.0 * height * height);
    let clear = mix(mix(vec3f(0.07, 0.42, 1.3), vec3f(0.012, 0.09, 0.5), saturate(height * 2.1)), HAZE, glow * glow);
    let cover = smoothstep(0.55, 0.85, cloud + 0.25 - height);
    return mix(clear, mix(vec3f(1.3, 0.75, 0.85), vec3f(4.0, 1.9, 1.0), cover), cover);
}

// Embers that drift upward in two sheets before `distance`. They add light, and write no depth or motion.
fn sparks(ray: Ray, distance: f32) -> f32 {
    var light = 0.0;
    for (var sheet = 0.0; sheet < 2.0; sheet += 1.0) {
        let at = cross_card(ray, 4.2 - 3.0 * sheet);
        let grid = (at.xy - constants.time_s * vec2f(0.5 - sheet * 0.9, 0.7)) * 1.6;
        let chance = random(floor(grid) + sheet * 99.0, 5u);
        let offset = fract(grid) - 0.1 - 0.8 * chance.xy;
        let core = saturate(1.0 - dot(offset, offset) * 1100.0);
        light += select(0.0, core * core * saturate(3.2 - at.y), chance.z < 0.3 && at.z > 0.0 && at.z < distance);
    }
    return light;
}

struct Sample {
    light: vec3f,
    first_hit: Hit,
    // How much of the light is sparks, 0 to 1.
    reactive: f32,
}

fn trace(camera_ray: Ray) -> Sample {
    var sample: Sample;
    var ray = camera_ray;
    var share = vec3f(1.0);
    var travelled = 0.0;
    for (var bounce = 0; bounce < 2; bounce++) {
        let hit = meet_scene(ray);
        if bounce == 0 {
            sample.first_hit = hit;
        }
        travelled += hit.distance;
        let position = ray.origin + ray.direction * hit.distance;

        // Software drivers run every branch, so clouds and stains share one noise.
        let is_sky = hit.kind == SKY;
        let overhead = ray.direction.xz / (abs(ray.direction.y) + 0.12) * vec2f(1.3, 2.0) + 0.02 * constants.time_s;
        let place = select((position.xz + position.y) * 3.0, overhead, is_sky);
        let mottle = 0.56 * noise(place) + 0.29 * noise(place * 2.7) + 0.15 * noise(place * 7.9);

        let surface = surface_at(ray, hit, position, travelled * constants.footprint_rad, mottle);
        let lifted = position + hit.normal * CLEARANCE;
        let sunlit = f32(meet_near_things(Ray(lifted, TO_SUN)).kind == SKY);
        let mirrored = reflect(ray.direction, surface.normal);
        let glint = smoothstep(0.985, 0.995, dot(mirrored, TO_SUN)) * f32(hit.kind == BALL) * 5.0;
        let sun = SUNLIGHT * sunlit * (surface.albedo * saturate(dot(surface.normal, TO_SUN)) + glint);
        let ambient = surface.albedo * mix(vec3f(0.24, 0.16, 0.11), SKYLIGHT, 0.65 + 0.35 * surface.normal.y);
        let hazed = mix(HAZE, sun + ambient + surface.glow, 1.0 / (1.0 + 4e-6 * hit.distance * hit.distance));
        sample.light += share * select(hazed, sky(ray.direction, mottle), is_sky);

        share *= surface.mirror;
        if share.g == 0.0 {
            break;
        }
        ray = Ray(lifted, mirrored);
    }
    let embers = sparks(camera_ray, sample.first_hit.distance);
    sample.light += embers * vec3f(14.0, 5.0, 0.8);
    sample.reactive = min(embers * 4.0, 0.9);
    return sample;
}

// What the room's shapes are made of, and how that scatters light.

const PI = 3.14159265;
const SKY_LIGHT = vec3f(0.5, 0.7, 1.0);
const LAMP_TINT = vec3f(1.0, 0.86, 0.68);
const DIELECTRIC = vec3f(0.04);

struct Surface {
    position: vec3f,
    normal: vec3f,
    // Black for a metal.
    albedo: vec3f,
    // Of the specular lobe, seen head on.
    reflectance: vec3f,
    roughness: f32,
    emission: vec3f,
}

fn is_odd(place: vec2f) -> bool {
    return fract(0.5 * (floor(place.x) + floor(place.y))) > 0.25;
}

fn surface_at(ray: Ray, hit: Hit) -> Surface {
    let position = ray.origin + ray.direction * hit.distance;
    let normal = normal_at(hit, position);
    var albedo = vec3f(0.78, 0.76, 0.72);
    var reflectance = DIELECTRIC;
    var roughness = 0.8;
    var emission = vec3f(0.0);
    if hit.kind == SHELL {
        let on_wall_mirror = normal.z > 0.5 && all(abs(position.xy - vec2f(0.9, 1.4)) < vec2f(1.2, 0.9));
        let on_floor_mirror = normal.y > 0.5 && all(abs(position.xz - vec2f(0.3, -0.8)) < vec2f(0.8, 0.7));
        if on_wall_mirror || on_floor_mirror {
            albedo = vec3f(0.0);
            reflectance = vec3f(0.9);
            roughness = 0.02;
        } else if normal.y > 0.5 {
            let odd = is_odd(position.xz * 2.0);
            albedo = select(vec3f(0.7, 0.66, 0.58), vec3f(0.42, 0.3, 0.22), odd);
            roughness = select(0.45, 0.2, odd);
        } else if is_pane(position) {
            albedo = vec3f(0.0);
            reflectance = vec3f(0.0);
            emission = SKY_LIGHT * room.daylight;
        } else if normal.x < -0.5 {
            albedo = vec3f(0.3, 0.62, 0.36);
        } else if normal.x > 0.5 {
            albedo = vec3f(0.8, 0.5, 0.4);
        }
    } else if hit.kind == TABLE {
        albedo = vec3f(0.45, 0.22, 0.09);
        roughness = 0.25;
    } else if hit.kind == CRATE {
        albedo = select(vec3f(0.75, 0.12, 0.08), vec3f(0.8, 0.7, 0.5), fract(position.y * 5.0) < 0.3);
    } else if hit.kind == POST {
        albedo = vec3f(0.12);
        roughness = 0.4;
    } else if hit.kind == BRASS_BALL {
        albedo = vec3f(0.0);
        reflectance = vec3f(0.92, 0.72, 0.36);
        roughness = 0.3;
    } else if hit.kind == MOVING_BALL {
        albedo = select(vec3f(0.08, 0.2, 0.75), vec3f(0.8), abs(normal.y) < 0.2);
        reflectance = vec3f(0.12);
        roughness = 0.16;
    } else if hit.kind == LAMP {
        albedo = vec3f(0.0);
        reflectance = vec3f(0.0);
        emission = LAMP_TINT * room.lamp.w / (PI * LAMP_RADIUS * LAMP_RADIUS);
    }
    return Surface(position + normal * LIFT, normal, albedo, reflectance, roughness, emission);
}

fn is_matte(surface: Surface) -> bool {
    return surface.albedo.g > 0.0;
}

fn fresnel(surface: Surface, cosine: f32) -> vec3f {
    let rest = 1.0 - saturate(cosine);
    let grazing = select(0.0, 1.0 - surface.roughness, surface.reflectance.g > 0.0);
    return mix(surface.reflectance, max(surface.reflectance, vec3f(grazing)), rest * rest * rest * rest * rest);
}

// What the specular signals are divided by.
fn specular_albedo_of(surface: Surface, incoming: vec3f) -> vec3f {
    return max(fresnel(surface, -dot(incoming, surface.normal)), vec3f(0.01));
}

// Smith's share of GGX facets that a direction sees.
fn unmasked(alpha: f32, cosine: f32) -> f32 {
    return 2.0 * cosine / (cosine + sqrt(mix(cosine * cosine, 1.0, alpha * alpha)));
}

// The GGX lobe, times the cosine towards the light.
fn gloss(surface: Surface, incoming: vec3f, to_light: vec3f) -> vec3f {
    let alpha = surface.roughness * surface.roughness;
    let halfway = normalize(to_light - incoming);
    let facing = max(-dot(incoming, surface.normal), 1e-3);
    let aligned = dot(halfway, surface.normal);
    let spread = alpha / mix(1.0, alpha * alpha, aligned * aligned);
    let seen = unmasked(alpha, facing) * unmasked(alpha, saturate(dot(to_light, surface.normal)));
    return fresnel(surface, dot(halfway, to_light)) * spread * spread * seen / (4.0 * PI * facing);
}

struct Bounce {
    direction: vec3f,
    weight: vec3f,
}

// A point of the unit sphere, uniform over the part above the height `lowest` along z.
fn on_cap(dice: vec2f, lowest: f32) -> vec3f {
    let height = mix(1.0, lowest, dice.y);
    let angle = 2.0 * PI * dice.x;
    return vec3f(sqrt(saturate(1.0 - height * height)) * vec2f(cos(angle), sin(angle)), height);
}

fn diffuse_direction(normal: vec3f, dice: vec2f) -> vec3f {
    return normalize(normal + 0.999 * on_cap(dice, -1.0));
}

// Samples the facets that the ray sees. After Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps".
fn specular_bounce(surface: Surface, incoming: vec3f, dice: vec2f) -> Bounce {
    let normal = surface.normal;
    let tangent = normalize(cross(normal, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(normal.x) > 0.7)));
    let frame = mat3x3f(tangent, cross(normal, tangent), normal);
    let alpha = surface.roughness * surface.roughness;
    let stretch = vec3f(alpha, alpha, 1.0);
    let view = normalize((-incoming * frame) * stretch);
    let facet = frame * normalize((view + on_cap(dice, -0.999 * view.z)) * stretch);
    let direction = reflect(incoming, facet);
    return Bounce(direction, fresnel(surface, dot(direction, facet)) * unmasked(alpha, saturate(dot(direction, normal))));
}

// Puts albedo back on the signals, and adds them up. One thread per pixel.

var direct_diffuse: texture_2d<f32>;
var direct_specular: texture_2d<f32>;
var indirect_diffuse: texture_2d<f32>;
var indirect_specular: texture_2d<f32>;
var sun_visibility: texture_2d<f32>;
var diffuse_albedo: texture_2d<f32>;
var specular_albedo: texture_2d<f32>;
var sunlight: texture_2d<f32>;
var emission: texture_2d<f32>;
var color: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy;
    if any(pixel >= textureDimensions(color)) {
        return;
    }
    let diffuse = textureLoad(direct_diffuse, pixel, 0) + textureLoad(indirect_diffuse, pixel, 0);
    let specular = textureLoad(direct_specular, pixel, 0) + textureLoad(indirect_specular, pixel, 0);
    let light = diffuse * textureLoad(diffuse_albedo, pixel, 0)
        + specular * textureLoad(specular_albedo, pixel, 0)
        + textureLoad(sun_visibility, pixel, 0).r * textureLoad(sunlight, pixel, 0)
        + textureLoad(emission, pixel, 0);
    textureStore(color, pixel, vec4f(light.rgb, 1.0));
}

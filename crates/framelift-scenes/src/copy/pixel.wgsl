// Copies one RGBA16F image to another. One thread per pixel.

var source: texture_2d<f32>;
var copy: texture_storage_2d<rgba16float, write>;

fn copy_pixel(pixel: vec2u) {
    if all(pixel < textureDimensions(source)) {
        textureStore(copy, pixel, textureLoad(source, pixel, 0));
    }
}

// The host's output, in each format that `Output::storage_format` may name.

#storage OutputImage Rgba16Float Rg11b10Ufloat Rgb10a2Unorm Rgba8Unorm Bgra8Unorm

var output: OutputImage;

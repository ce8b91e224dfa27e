//! Stands in for a renderer: a red ball crosses a chequered wall.

use framelift::Size;

/// In widths of the picture.
const RADIUS: f32 = 0.08;

/// The ball's centre at a time in frames, in widths of the picture.
pub fn ball_x(frames: f32) -> f32 {
    0.2 + 0.04 * frames
}

/// The bytes of a frame's colour, depth and motion.
pub fn render(id: u64, size: Size, jitter: [f32; 2]) -> [Vec<u8>; 3] {
    let ([width, height], centre_x) = (size.to_f32(), ball_x(id as f32));
    let (mut color, mut depth, mut motion) = (Vec::new(), Vec::new(), Vec::new());
    for (column, row) in (0..size.height).flat_map(|row| (0..size.width).map(move |column| (column, row))) {
        // Jitter shifts the picture, so a pixel sees the scene that much to the other side.
        let x = (column as f32 + 0.5 - jitter[0]) / width;
        let y = (row as f32 + 0.5 - jitter[1] - 0.5 * height) / width;
        let on_ball = (x - centre_x).hypot(y) < RADIUS;
        let wall = if ((x * 16.0).floor() + (y * 16.0).floor()) % 2.0 == 0.0 { 60 } else { 110 };
        color.extend(if on_ball { [255, 40, 40, 255] } else { [wall, wall, wall, 255] });
        // Nearer is larger, and motion points to where the surface was, in render pixels.
        depth.push(if on_ball { 0.5_f32 } else { 0.1 });
        motion.push([if on_ball { (ball_x(id as f32 - 1.0) - centre_x) * width } else { 0.0 }, 0.0]);
    }
    [color, bytemuck::pod_collect_to_vec(&depth), bytemuck::pod_collect_to_vec(&motion)]
}

/// The x of the centre of all that is red, in pixels.
pub fn find_ball(pixels: &[[u8; 4]], size: Size) -> f32 {
    let redness = pixels.iter().map(|pixel| f32::from(pixel[0].saturating_sub(pixel[1])));
    let columns = (0..size.width).cycle().map(|column| column as f32 + 0.5);
    redness.clone().zip(columns).map(|(red, x)| red * x).sum::<f32>() / redness.sum::<f32>()
}

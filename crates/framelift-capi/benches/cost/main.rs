//! Times each effect and model through the C interface and through Rust, and the creation of its context.
//! `cargo bench -p framelift-capi`; arguments such as `1920x1080` give display sizes other than 4K.

mod cases;
mod duel;

use framelift::{Result, Size};
use framelift_offline::provenance::Provenance;
use framelift_offline::{Gpu, GpuOptions};

use crate::duel::Arena;

fn parse_size(text: String) -> Option<Size> {
    let (width, height) = text.split_once('x')?;
    Some(Size::new(width.parse().ok()?, height.parse().ok()?))
}

fn main() -> Result<()> {
    let sizes: Vec<_> = std::env::args().filter_map(parse_size).collect();
    let sizes = if sizes.is_empty() { vec![Size::new(3840, 2160)] } else { sizes };
    let gpu = Gpu::open(&GpuOptions::default())?;
    let [model, model_checksum, in_rows] = ["as in each row"; 3].map(String::from);
    let (formats, content) = (cases::FORMATS.into(), cases::CONTENT.into());
    println!(
        "{}\n",
        Provenance { model, model_checksum, formats, sizes: in_rows, content, ..Provenance::on(gpu.info()) }
    );
    println!(
        "{:<32}{:>10}{:>14}{:>8}{:>14}{:>8}{:>18}{:>8}",
        "", "", "GPU ms: Rust", "C", "CPU µs: Rust", "C", "create ms: first", "again"
    );
    let arena = Arena::new(&gpu);
    sizes.into_iter().try_for_each(|size| cases::time_all(&arena, size))
}

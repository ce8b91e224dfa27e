//! A check that the EXR decoder lacks: it allocates whatever a DWA block says that it holds.

use anyhow::{Result, ensure};
use exr::block::chunk::CompressedBlock;
use exr::compression::Compression;
use exr::meta::header::Header;

/// A block starts with its version, and then this many sizes and counts, of eight bytes each.
const COUNTS: usize = 9;
/// Pixels are coded in squares of this side.
const SQUARE_PX: usize = 8;
/// No stage of the coding comes near making data this many times as large, with this much of tables.
const MOST_GROWTH: usize = 4;
const TABLE_BYTES: usize = 1 << 20;

/// Refuses a block of `header`'s part that claims far more than its pixels could need.
pub fn ensure_plausible(header: &Header, block: &CompressedBlock) -> Result<()> {
    let contents = match (header.compression, block) {
        (Compression::DWAA(_) | Compression::DWAB(_), CompressedBlock::ScanLine(lines)) => &lines.compressed_pixels_le,
        (Compression::DWAA(_) | Compression::DWAB(_), CompressedBlock::Tile(tile)) => &tile.compressed_pixels_le,
        _ => return Ok(()),
    };
    let size = header.get_absolute_block_pixel_coordinates(header.get_block_data_indices(block)?)?.size;
    let pixel_bytes = header.channels.bytes_per_pixel;
    // What does not shrink is stored as it is.
    if contents.len() == size.area() * pixel_bytes {
        return Ok(());
    }
    let most = size.0.next_multiple_of(SQUARE_PX) * size.1.next_multiple_of(SQUARE_PX) * pixel_bytes * MOST_GROWTH;
    let counts = contents.as_chunks().0.iter().skip(1).take(COUNTS).map(|&bytes| u64::from_le_bytes(bytes));
    let claimed = counts.max().unwrap_or(0);
    ensure!(claimed <= (most + TABLE_BYTES) as u64, "a block of {}x{} claims {claimed} values", size.0, size.1);
    Ok(())
}

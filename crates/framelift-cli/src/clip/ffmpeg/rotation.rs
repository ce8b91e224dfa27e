//! Writes the matrix by which a player turns an MP4 or QuickTime video. ffmpeg 5 sets none on what it encodes.
//!
//! After ISO/IEC 14496-12, the track header box.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Result, ensure};

/// Row by row, in fixed point.
pub type Matrix = [i32; 9];

fn read<const N: usize>(file: &mut File) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Moves past boxes, and into the first that has this name.
fn enter(file: &mut File, name: &[u8; 4]) -> Result<()> {
    loop {
        let (start, length, found) = (file.stream_position()?, u32::from_be_bytes(read(file)?), read(file)?);
        let length = if length == 1 { u64::from_be_bytes(read(file)?) } else { length.into() };
        if &found == name {
            return Ok(());
        }
        ensure!(length >= 8, "it has no track header");
        file.seek(SeekFrom::Start(start + length))?;
    }
}

/// Sets the matrix of the file's first track.
pub fn write(path: &Path, matrix: Matrix) -> Result<()> {
    let mut file = File::options().read(true).write(true).open(path)?;
    [b"moov", b"trak", b"tkhd"].into_iter().try_for_each(|name| enter(&mut file, name))?;
    // Version 1 has three times of 64 bits.
    let [version] = read(&mut file)?;
    file.seek_relative(if version == 1 { 51 } else { 39 })?;
    Ok(file.write_all(matrix.map(i32::to_be_bytes).as_flattened())?)
}

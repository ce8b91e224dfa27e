//! Moves pictures to and from mapped memory. One core takes several times as long over one as the GPU does.

use std::num::NonZero;
use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Together they come near the speed of memory.
const MAX_THREADS: usize = 4;
/// Less than this is copied sooner than another thread wakes.
const SHARE_BYTES: usize = 1 << 19;

/// Not the global pool, whose threads may be busy with codecs.
static THREADS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    ThreadPoolBuilder::new().num_threads(cores.min(MAX_THREADS)).build().ok()
});

/// Fills `to`, in rows of `row_bytes`, with those that start every `stride` bytes in `from`.
pub fn copy_rows(to: &mut [u8], row_bytes: usize, from: &[u8], stride: usize) {
    let copy = |(index, row): (usize, &mut [u8])| row.copy_from_slice(&from[index * stride..][..row.len()]);
    match (to.len() >= 2 * SHARE_BYTES).then(|| THREADS.as_ref()).flatten() {
        Some(threads) => threads.install(|| {
            to.par_chunks_mut(row_bytes).enumerate().with_min_len(SHARE_BYTES.div_ceil(row_bytes)).for_each(copy)
        }),
        None => to.chunks_mut(row_bytes).enumerate().for_each(copy),
    }
}

/// Fills `to` from the start of `from`.
pub fn copy(to: &mut [u8], from: &[u8]) {
    copy_rows(to, SHARE_BYTES, from, SHARE_BYTES);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_pictures_are_copied_without_their_padding() {
        let from = Vec::from_iter((0..3 * SHARE_BYTES).map(|index| (index % 251) as u8));
        for rows in [3, 1500] {
            let mut to = vec![0; rows * 1001];
            copy_rows(&mut to, 1001, &from, 1024);
            assert!(to.chunks(1001).zip(from.chunks(1024)).all(|(row, padded)| padded.starts_with(row)));
            copy(&mut to, &from);
            assert!(from.starts_with(&to));
        }
    }
}

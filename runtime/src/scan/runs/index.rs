//! Finds the ends of runs in a bitmap, which is made for many tokens at once.
//!
//! Where one string ends, the next starts, so a parser waits for each search in turn. A search in
//! the text is a load, comparisons and a move out of the vector unit. In the bitmap it is a load and
//! a shift, and it covers more bytes. simdjson's first stage does the same for a whole text.

use super::{HAS_VECTORS, Ranges, contains, members_of_32, seek};

/// The bytes of text in which a search can start before the bitmap is made anew.
const STRETCH: usize = 2048;
/// The bytes that one load of 64 bits covers, wherever in a byte its first bit is.
const STEP: usize = 56;

/// A bit for each byte of a stretch of text that ends a run. It serves one class and one text.
pub struct Index {
    start: usize,
    /// The end of the text has a bit too, and no search gets past that.
    bits: [[u8; 4]; STRETCH / 32 + 2],
}

/// An index of no stretch.
impl Default for Index {
    #[inline]
    fn default() -> Self {
        Index { start: usize::MAX / 2 + 1, bits: [[0; 4]; _] }
    }
}

impl Index {
    /// The first position from `at` on whose byte is in one of the ranges, or the end. The ranges
    /// come from a closure, so that they are constants where the bitmap is made.
    #[inline(always)]
    pub(crate) fn seek(
        &mut self,
        bytes: &[u8],
        mut at: usize,
        ranges: impl Fn() -> &'static Ranges + Copy,
    ) -> usize {
        if !HAS_VECTORS {
            return seek(bytes, at, ranges());
        }
        loop {
            let mut offset = at.wrapping_sub(self.start);
            if offset >= STRETCH {
                self.fill(bytes, at, ranges);
                offset = 0;
            }
            let word = self.bits.as_flattened()[offset / 8..].first_chunk().copied();
            let stops = u64::from_le_bytes(word.unwrap_or_default()) >> (offset % 8);
            if stops != 0 {
                return at + stops.trailing_zeros() as usize;
            }
            core::hint::cold_path();
            at += STEP;
        }
    }

    #[cold]
    #[inline(never)]
    fn fill(&mut self, bytes: &[u8], start: usize, ranges: impl Fn() -> &'static Ranges) {
        self.start = start;
        let (chunks, rest) = bytes.get(start..).unwrap_or_default().as_chunks();
        for (bits, chunk) in self.bits.iter_mut().zip(chunks) {
            *bits = members_of_32(chunk, ranges()).to_le_bytes();
        }
        if let Some(bits) = self.bits.get_mut(chunks.len()) {
            let stops = match bytes.last_chunk() {
                Some(last) => u64::from(members_of_32(last, ranges())) >> (32 - rest.len()),
                None => rest
                    .iter()
                    .rfold(0, |mask, &byte| mask << 1 | u64::from(contains(ranges(), byte))),
            };
            *bits = (stops as u32 | u32::MAX << rest.len()).to_le_bytes();
        }
    }
}

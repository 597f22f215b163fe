//! Finds where a run of bytes of one class ends, 16 or 32 bytes at a time.
//!
//! A class is a few ranges, which are constants in a generated scanner. Each costs up to three
//! vector instructions, so the body of a string, a name and an indentation all take the same code.

mod index;
mod window;

pub use index::Index;
pub use window::Window;

core::cfg_select! {
    all(
        feature = "simd",
        any(
            target_feature = "sse2",
            target_feature = "simd128",
            all(target_arch = "aarch64", target_feature = "neon"),
        ),
    ) => {
        mod vectors;
        use self::vectors::{find_by_16, find_by_32, members_of_32};
        const HAS_VECTORS: bool = true;
    }
    _ => {
        use self::{find_by_1 as find_by_16, find_by_1 as find_by_32};
        const HAS_VECTORS: bool = false;

        fn members_of_32(chunk: &[u8; 32], set: &Ranges) -> u32 {
            chunk.iter().rfold(0, |mask, &byte| mask << 1 | u32::from(contains(set, byte)))
        }
    }
}

/// Inclusive ranges of bytes.
pub(crate) type Ranges = [(u8, u8)];

#[inline(always)]
pub(crate) fn contains(ranges: &Ranges, byte: u8) -> bool {
    ranges.iter().fold(false, |found, &(low, high)| found | (low..=high).contains(&byte))
}

/// The first position from `at` on whose byte is in none of the ranges, or the end.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn pass(bytes: &[u8], at: usize, ranges: &Ranges) -> usize {
    // Names, digits and blanks are mostly short.
    find_by_16(bytes, at, ranges, false)
}

/// The first position from `at` on whose byte is in one of the ranges, or the end.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn seek(bytes: &[u8], at: usize, ranges: &Ranges) -> usize {
    find_by_32(bytes, at, ranges, true)
}

/// The first position whose byte `is_inside` the ranges or not, or the end.
#[inline(always)]
fn find_by_1(bytes: &[u8], at: usize, ranges: &Ranges, is_inside: bool) -> usize {
    let stops = |&byte| contains(ranges, byte) == is_inside;
    let rest = bytes.get(at..).unwrap_or_default();
    at + rest.iter().position(stops).unwrap_or(rest.len())
}

#[cfg(test)]
mod tests {
    use super::{Index, find_by_1, pass, seek};

    #[test]
    fn vectors_stop_where_single_bytes_do() {
        let ranges = [(0, 0x1F), (b'"', b'"'), (b'a', b'z'), (0xF0, 0xFF)];
        for odd in [0, 0x1F, b' ', b'"', b'`', b'a', b'z', b'{', 0x80, 0xEF, 0xF0, 0xFF] {
            for (length, filler) in (0..70).flat_map(|length| [(length, b'm'), (length, b'M')]) {
                for place in 0..=length {
                    let mut bytes = alloc::vec![filler; length];
                    bytes.get_mut(place).into_iter().for_each(|byte| *byte = odd);
                    for at in [0, place, length.min(place + 1), length] {
                        assert_eq!(
                            pass(&bytes, at, &ranges),
                            find_by_1(&bytes, at, &ranges, false)
                        );
                        assert_eq!(seek(&bytes, at, &ranges), find_by_1(&bytes, at, &ranges, true));
                    }
                }
            }
        }
    }

    #[test]
    fn an_index_stops_where_vectors_do() {
        const QUOTE: &[(u8, u8)] = &[(b'"', b'"')];
        for length in [0, 1, 31, 32, 33, 63, 64, 200, 2047, 2048, 2049, 2112, 5000] {
            for gap in [1, 7, 56, 57, 64, 500, 3000, 9000] {
                let byte = |at| if at % gap == gap - 1 { b'"' } else { b'm' };
                let bytes = alloc::vec::Vec::from_iter((0..length).map(byte));
                let mut index = Index::default();
                for at in (0..=length).step_by(3).chain([length, length / 2, 0]) {
                    assert_eq!(index.seek(&bytes, at, || QUOTE), seek(&bytes, at, QUOTE));
                }
            }
        }
    }
}

//! Finds where a run of bytes of one class ends, 16 or 32 bytes at a time.
//!
//! A class is a few ranges, which are constants in a generated scanner. Each costs up to three
//! vector instructions, so the body of a string, a name and an indentation all take the same code.

/// Inclusive ranges of bytes.
pub(super) type Ranges = [(u8, u8)];

#[inline(always)]
pub(super) fn contains(ranges: &Ranges, byte: u8) -> bool {
    ranges.iter().fold(false, |found, &(low, high)| found | (low..=high).contains(&byte))
}

/// The first position from `at` on whose byte is in none of the ranges, or the end.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pass(bytes: &[u8], at: usize, ranges: &Ranges) -> usize {
    // Names, digits and blanks are mostly short.
    vectors::find_by_16(bytes, at, ranges, false)
}

/// The first position from `at` on whose byte is in one of the ranges, or the end.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn seek(bytes: &[u8], at: usize, ranges: &Ranges) -> usize {
    vectors::find_by_32(bytes, at, ranges, true)
}

/// The first position whose byte `is_inside` the ranges or not, or the end.
#[inline(always)]
fn find_by_1(bytes: &[u8], at: usize, ranges: &Ranges, is_inside: bool) -> usize {
    let stops = |&byte| contains(ranges, byte) == is_inside;
    let rest = bytes.get(at..).unwrap_or_default();
    at + rest.iter().position(stops).unwrap_or(rest.len())
}

core::cfg_select! {
    all(
        feature = "simd",
        any(
            target_feature = "sse2",
            target_feature = "simd128",
            all(target_arch = "aarch64", target_feature = "neon"),
        ),
    ) => {
        mod vectors {
            use super::{Ranges, find_by_1};

            macro_rules! find {
                ($name:ident, $vector:ty, $mask:ty) => {
                    #[inline(always)]
                    pub(super) fn $name(
                        bytes: &[u8],
                        mut at: usize,
                        ranges: &Ranges,
                        is_inside: bool,
                    ) -> usize {
                        const LANES: usize = size_of::<$vector>();

                        #[inline(always)]
                        fn stops(chunk: &[u8; LANES], ranges: &Ranges, is_inside: bool) -> $mask {
                            let (chunk, splat) = (<$vector>::from_array(*chunk), <$vector>::splat);
                            let mut inside = splat(0);
                            for &(low, high) in ranges {
                                inside |= if low == high {
                                    chunk.simd_eq(splat(low))
                                } else {
                                    let offset = chunk - splat(low);
                                    offset.min(splat(high - low)).simd_eq(offset)
                                };
                            }
                            let inside = inside.to_bitmask() as $mask;
                            if is_inside { inside } else { !inside }
                        }

                        /// Less than a vector is left, so this reads the text's last one again.
                        #[cold]
                        fn tail(bytes: &[u8], at: usize, ranges: &Ranges, is_inside: bool) -> usize {
                            let Some(chunk) = bytes.last_chunk().filter(|_| at < bytes.len()) else {
                                return find_by_1(bytes, at, ranges, is_inside);
                            };
                            let stops = stops(chunk, ranges, is_inside) >> (at + LANES - bytes.len());
                            bytes.len().min(at + stops.trailing_zeros() as usize)
                        }

                        while let Some(chunk) = bytes.get(at..at + LANES).and_then(<[u8]>::first_chunk) {
                            let stops = stops(chunk, ranges, is_inside);
                            if stops != 0 {
                                return at + stops.trailing_zeros() as usize;
                            }
                            at += LANES;
                        }
                        tail(bytes, at, ranges, is_inside)
                    }
                };
            }

            find!(find_by_16, wide::u8x16, u16);
            find!(find_by_32, wide::u8x32, u32);
        }
    }
    _ => {
        mod vectors {
            pub(super) use super::{find_by_1 as find_by_16, find_by_1 as find_by_32};
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{find_by_1, pass, seek};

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
}

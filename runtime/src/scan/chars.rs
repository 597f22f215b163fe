//! Reading and classifying single characters.

/// Whether a character is in one of these sorted, inclusive ranges.
#[inline]
pub fn within(c: char, ranges: &[(char, char)]) -> bool {
    ranges.first().is_some_and(|&(lowest, _)| lowest <= c)
        && ranges.get(ranges.partition_point(|&(_, high)| high < c)).is_some_and(|it| it.0 <= c)
}

/// The character that starts at a byte.
#[inline(always)]
pub(super) fn char_at(text: &str, at: usize) -> Option<char> {
    let byte = *text.as_bytes().get(at)?;
    if byte.is_ascii() { Some(char::from(byte)) } else { wide_char_at(text, at) }
}

#[inline(never)]
fn wide_char_at(text: &str, at: usize) -> Option<char> {
    text.get(at..)?.chars().next()
}

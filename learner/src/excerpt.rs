//! Cutting a large example down to the part that there is something to learn from.

use fastrand::Rng;

use crate::asker::Asker;

/// Texts up to this many bytes are learned from as they are.
pub(crate) const SHORT: usize = 200;

/// Cutting ends after this many refusals in a row.
const PATIENCE: usize = 60;

/// How many bytes after two offsets are compared to see whether they are alike.
const LIKENESS: usize = 12;

/// A short part of an accepted text that the oracle still accepts, and for which `is_new` holds.
///
/// A span can usually go if the text looks the same at both its ends: from one item of a list to
/// another, or from the start of a line to the start of one that is indented alike.
pub(crate) fn excerpt(asker: &Asker, text: &str, is_new: impl Fn(&str) -> bool) -> String {
    let mut text = text.to_owned();
    let mut rng = Rng::with_seed(text.len() as u64);
    let mut failures = 0;
    while text.len() > SHORT && failures < 20 * PATIENCE && !asker.is_halted() {
        // Large spans come first, and smaller ones as those fail.
        let scale = rng.u32(1..=1 + (failures / PATIENCE).min(5) as u32);
        let start =
            text.floor_char_boundary(rng.usize(..text.len()).saturating_sub(text.len() / 16));
        let start = text[start..]
            .find(|c: char| !c.is_alphanumeric())
            .map_or(start, |offset| start + offset);
        let length = (text.len() - start).min(text.len() >> (scale - 1));
        let shorter =
            [&text[..start], &text[likest(&text, start, length / 2..length + 1)..]].concat();
        if shorter.len() == text.len() || !is_new(&shorter) {
            failures += 5;
        } else if asker.accepts(&shorter) {
            (text, failures) = (shorter, failures / 2);
        } else {
            failures += 20;
        }
    }
    text
}

/// The offset at one of these distances from `start` where the text goes on most as it does there.
fn likest(text: &str, start: usize, distances: std::ops::Range<usize>) -> usize {
    let bytes = text.as_bytes();
    let alike =
        |(a, b): &(&u8, &u8)| a == b || a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric();
    let likeness = |&end: &usize| {
        let after =
            bytes[start..].iter().zip(&bytes[end..]).take(LIKENESS).take_while(alike).count();
        let before = bytes[..start]
            .iter()
            .rev()
            .zip(bytes[..end].iter().rev())
            .take(2)
            .take_while(alike)
            .count();
        after + before
    };
    let ends = distances.map(|distance| start + distance).filter(|&end| text.is_char_boundary(end));
    ends.max_by_key(likeness).unwrap_or(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_text_is_cut_to_the_part_that_is_new() {
        let mut oracle =
            |text: &str| text.split(';').all(|item| item.starts_with("(k") && item.ends_with(')'));
        let mut ignore = |_: &_| {};
        let asker = Asker::new(&mut oracle, &mut ignore);
        let item = |index| if index == 7000 { "(k!)".to_owned() } else { format!("(k{index})") };
        let text = (0..20_000).map(item).collect::<Vec<_>>().join(";");
        let part = excerpt(&asker, &text, |part| part.contains('!'));
        assert!(part.len() <= SHORT && part.contains('!') && asker.accepts(&part), "{part}");
        assert!(asker.queries() < 200, "{} queries", asker.queries());
    }
}

//! Changes some words of an item, and leaves its lines and comments where they are.

use std::ops::Range;

use crate::notation::{Lexer, Word, with_line_feeds};

/// The most pairs of words that are compared.
const PAIRS: usize = 4_000_000;

type Words<'t> = Vec<(Word<'t>, Range<usize>)>;

fn words(text: &str) -> Option<Words<'_>> {
    let mut lexer = Lexer::of_part(text);
    let all = std::iter::repeat_with(|| lexer.next().ok());
    all.take_while(|it| it.as_ref().is_none_or(|it| it.0 != Word::End)).collect()
}

/// The positions of the words in a longest common subsequence.
fn common(old: &Words, new: &Words) -> Vec<(usize, usize)> {
    let mut rest = vec![vec![0u32; new.len() + 1]; old.len() + 1];
    for (a, b) in (0..old.len()).rev().flat_map(|a| (0..new.len()).rev().map(move |b| (a, b))) {
        let both = rest[a + 1][b + 1] + u32::from(old[a].0 == new[b].0);
        rest[a][b] = both.max(rest[a + 1][b]).max(rest[a][b + 1]);
    }
    let (mut pairs, mut a, mut b) = (Vec::new(), 0, 0);
    while a < old.len() && b < new.len() {
        if old[a].0 == new[b].0 {
            pairs.push((a, b));
            (a, b) = (a + 1, b + 1);
        } else if rest[a + 1][b] >= rest[a][b + 1] {
            a += 1;
        } else {
            b += 1;
        }
    }
    pairs
}

/// The item `source` with the words of `printed`, if both start and end with the same one.
pub(super) fn reworded(source: &str, printed: &str) -> Option<String> {
    let texts = [source, printed].map(with_line_feeds);
    let (old, new) = (words(&texts[0])?, words(&texts[1])?);
    let mut pairs = (old.len() * new.len() <= PAIRS).then(|| common(&old, &new))?;
    let ends = [(0, 0), (old.len().checked_sub(1)?, new.len().checked_sub(1)?)];
    ([*pairs.first()?, *pairs.last()?] == ends).then_some(())?;

    let gap = |at: usize| &source[old[at].1.end..old[at + 1].1.start];
    let space = |at: usize| if new[at].1.end < new[at + 1].1.start { " " } else { "" };
    // An alternative takes its own `|` with it, and not the one that starts the next line.
    for at in 1..pairs.len() - 1 {
        let ((a, b), (next_a, next_b)) = (pairs[at], pairs[at + 1]);
        if next_b == b + 1
            && next_a > a + 1
            && old[next_a - 1].0 == old[a].0
            && gap(next_a - 2).contains(['\n', '\r'])
        {
            pairs[at].0 = next_a - 1;
        }
    }
    let mut text = source[..old[0].1.end].to_owned();
    for pair in pairs.windows(2) {
        let ((a, b), (next_a, next_b)) = (pair[0], pair[1]);
        let added = (b + 1..next_b).flat_map(|at| [space(at - 1), &printed[new[at].1.clone()]]);
        let added = String::from_iter(added);
        // Of the gaps around words that go, the last line break stays, and so does each comment.
        let last = (a..next_a).rfind(|&at| gap(at).contains(['\n', '\r']));
        let kept = (a..next_a).filter(|&at| Some(at) == last || gap(at).contains('#'));
        let layout = String::from_iter(kept.map(gap));
        let leads = space(next_b - 1).is_empty() && !space(b).is_empty()
            || last == Some(a) && next_a > a + 1;
        match () {
            _ if (next_a, next_b) == (a + 1, b + 1) => text += gap(a),
            _ if layout.is_empty() => text.extend([&added, space(next_b - 1)]),
            _ if leads && !added.is_empty() => {
                text.extend([&layout, added.trim_start(), space(next_b - 1)])
            }
            _ => text.extend([added, layout]),
        }
        text += &source[old[next_a].1.clone()];
    }
    Some(text + &source[old[ends[1].0].1.end..])
}

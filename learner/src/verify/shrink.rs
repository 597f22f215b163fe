//! Cutting an input down while a grammar and its oracle still differ on it, and in the same way.

use std::cmp::Reverse;
use std::ops::Range;

use ostend_grammar::interpret::{Interpreter, Kind};

use crate::oracle::{Oracle, Stop, Verdict};
use crate::shrink::{deletions, in_passes};

/// Shrinking one input ends after this many queries, or this many bytes parsed.
const MAX_QUERIES: usize = 400;
const MAX_BYTES: usize = 100 << 20;
/// A cut must remove over one byte in this many, so only a short text is cut at every character.
const FINEST_CUTS: usize = 2000;

/// A small input that the grammar takes or refuses as it does `text`, and the oracle does not.
pub fn shrink(
    text: &str,
    parser: &Interpreter<'_>,
    oracle: &mut dyn Oracle,
) -> Result<String, Stop> {
    let symptom = Symptom::of(text, parser);
    let wanted = if symptom == Symptom::Accepted { Verdict::Reject } else { Verdict::Accept };
    let mut text = text.to_owned();
    let (mut queries, mut bytes) = (0, 0);
    in_passes(|largest| {
        for cut in cuts(&text, parser, largest) {
            if queries >= MAX_QUERIES || bytes >= MAX_BYTES {
                break;
            }
            let shorter = cut.apply(&text);
            bytes += shorter.len();
            if Symptom::of(&shorter, parser) == symptom {
                queries += 1;
                if oracle.ask_one(&shorter)? == wanted {
                    text = shorter;
                    return Ok(Some(cut.size()));
                }
            }
        }
        Ok(None)
    })?;
    Ok(text)
}

/// What the grammar makes of an input. Holding on to it keeps one difference from turning into
/// another: for many a lenient oracle, everything would shrink to the empty input.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Symptom {
    Accepted,
    Unexpected(Kind),
    /// No token starts with this character.
    Junk(Option<char>),
}

impl Symptom {
    fn of(text: &str, parser: &Interpreter<'_>) -> Self {
        match parser.validate(text) {
            Ok(()) => Symptom::Accepted,
            Err(error) if error.found() != Kind::ERROR => Symptom::Unexpected(error.found()),
            Err(error) => Symptom::Junk(text[error.span().start..].chars().next()),
        }
    }
}

/// Puts the bytes `kept`, which lie within `removed`, in its place. Unlike a
/// [`Cut`](crate::shrink::Cut) of tokens it copies nothing, since each node of a file has several.
#[derive(PartialEq, Eq)]
struct Cut {
    removed: Range<usize>,
    kept: Range<usize>,
}

impl Cut {
    fn deletion(removed: Range<usize>) -> Self {
        Cut { kept: 0..0, removed }
    }

    fn size(&self) -> usize {
        self.removed.len().saturating_sub(self.kept.len())
    }

    fn apply(&self, text: &str) -> String {
        [&text[..self.removed.start], &text[self.kept.clone()], &text[self.removed.end..]].concat()
    }
}

/// The cuts of at most `largest` bytes, largest first: along the syntax tree, and blind ones.
fn cuts(text: &str, parser: &Interpreter<'_>, largest: usize) -> Vec<Cut> {
    let (tree, _) = parser.recover(text);
    let mut cuts = Vec::new();
    for node in tree.root().descendants() {
        cuts.push(Cut { removed: 0..text.len(), kept: node.span() });
        let below = node.children().flat_map(|child| child.children().chain([child]));
        cuts.extend(below.map(|part| Cut { removed: node.span(), kept: part.span() }));
        let starts = node.children().map(|child| child.span().start).chain([node.span().end]);
        cuts.extend(runs(&starts.collect::<Vec<_>>()).map(Cut::deletion));
    }
    let characters: Vec<usize> = text.char_indices().map(|it| it.0).chain([text.len()]).collect();
    cuts.extend(runs(&characters).map(Cut::deletion));
    cuts.retain(|cut| (1 + text.len() / FINEST_CUTS..=largest).contains(&cut.size()));
    cuts.sort_by_key(|cut| (Reverse(cut.size()), cut.removed.start, cut.kept.start));
    cuts.dedup();
    cuts
}

/// The [`deletions`] of the pieces that lie between `bounds`, as bytes.
fn runs(bounds: &[usize]) -> impl Iterator<Item = Range<usize>> {
    deletions(bounds.len() - 1).map(|pieces| bounds[pieces.start]..bounds[pieces.end])
}

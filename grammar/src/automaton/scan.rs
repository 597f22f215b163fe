//! The definition of lexing, written for clarity. Parsers get the same answers in linear time.

use super::{Automaton, State, contains};
use crate::{Pattern, TokenId, TokenSet};

/// The outcome of one scan.
pub(crate) struct Scan {
    /// The winner, and where it ends.
    pub best: Option<(TokenId, usize)>,
    /// More text at the end could change the winner.
    pub open: bool,
}

impl Automaton {
    /// The longest match among the `enabled` tokens at byte `at` of `text`, and where it ends.
    pub fn scan(&self, text: &str, at: usize, enabled: &TokenSet) -> Option<(TokenId, usize)> {
        self.scan_prefix(text, at, enabled).best
    }

    /// Like [`Automaton::scan`], for a text that may yet grow.
    pub(crate) fn scan_prefix(&self, text: &str, at: usize, enabled: &TokenSet) -> Scan {
        let mut scan = Scan { best: None, open: false };
        let mut state = State::START;
        let mut end = at;
        while self.reachable(state).intersects(enabled) {
            let Some(&byte) = text.as_bytes().get(end) else {
                scan.open = true;
                break;
            };
            state = self.next(state, byte);
            end += 1;
            for &token in self.accepts(state).iter().filter(|&&token| enabled.contains(token)) {
                self.offer(&mut scan, text, token, end);
            }
            for &token in self.opens(state).iter().filter(|&&token| enabled.contains(token)) {
                match closing(self.pattern(token), text, at, end) {
                    Some(end) => self.offer(&mut scan, text, token, end),
                    None => scan.open = true,
                }
            }
        }
        scan
    }

    fn offer(&self, scan: &mut Scan, text: &str, token: TokenId, end: usize) {
        if let Some(guard) = self.guard(token) {
            match text.get(end..).and_then(|rest| rest.chars().next()) {
                Some(next) if contains(guard, next) => return,
                Some(_) => {}
                None => scan.open = true,
            }
        }
        let wins = |(best, best_end)| {
            end > best_end || end == best_end && self.rank(token) < self.rank(best)
        };
        if scan.best.is_none_or(wins) {
            scan.best = Some((token, end));
        }
    }
}

/// The end of a delimited token whose opener runs from `start` to `inside`.
fn closing(pattern: &Pattern, text: &str, start: usize, inside: usize) -> Option<usize> {
    match pattern {
        Pattern::Nested { open, close } => {
            let (mut at, mut depth) = (inside, 1_usize);
            while depth > 0 {
                let rest = text.as_bytes().get(at..)?;
                if rest.starts_with(close.as_bytes()) {
                    (at, depth) = (at + close.len(), depth - 1);
                } else if rest.starts_with(open.as_bytes()) {
                    (at, depth) = (at + open.len(), depth + 1);
                } else {
                    at += 1;
                }
            }
            Some(at)
        }
        Pattern::Counted { open, close, .. } => {
            let fills = text.get(start + open.0.len()..inside - open.1.len())?;
            let closer = [&close.0, fills, &close.1].concat();
            Some(inside + text[inside..].find(&closer)? + closer.len())
        }
        Pattern::Literal { .. } | Pattern::Regex(_) | Pattern::Layout(_) => Some(inside),
    }
}

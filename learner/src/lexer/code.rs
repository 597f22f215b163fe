//! Code inside quoted text, as in `` `a ${f(`b`)} c` ``. It is taken to be any text in which the
//! brackets match, so it may hold quotes.

use regex_syntax::hir::ClassUnicode;

use super::token_type::explore;
use crate::network::{CharState, StateId};
use crate::present::class;
use crate::tuning;

/// The marks around such code.
#[derive(Clone, Debug)]
pub(crate) struct Code {
    /// The mark that must come before the opening bracket, if any.
    pub sigil: Option<char>,
    pub open: char,
    pub close: char,
}

impl Code {
    /// The text with a letter for each piece of code, and for each of its brackets elsewhere.
    pub fn hidden_in(&self, text: &str) -> String {
        let (mut plain, mut depth) = (String::new(), 0);
        for c in text.chars() {
            if depth > 0 {
                depth = depth + usize::from(c == self.open) - usize::from(c == self.close);
            } else if c == self.open || c == self.close {
                let is_closed =
                    || text.matches(self.open).count() <= text.matches(self.close).count();
                depth = usize::from(
                    c == self.open
                        && self.sigil.is_some_and(|it| plain.ends_with(it))
                        && is_closed(),
                );
                plain.push('q');
            } else {
                plain.push(c);
            }
        }
        plain
    }

    /// The automaton of plain text, with code in its body. Without a sigil, a bracket may be plain
    /// text too, and the code is read as such.
    pub fn woven_into(&self, states: Vec<CharState>) -> Vec<CharState> {
        let is_body = |at: usize| {
            states[at].edges.iter().any(|it| it.1.0 == at && class::contains(&it.0, 'q'))
        };
        let (Some(sigil), Some(body)) = (self.sigil, (0..states.len()).find(|&it| is_body(it)))
        else {
            return states;
        };
        let [sigil, open, close] = [sigil, self.open, self.close].map(|it| class::of([it]));
        let others =
            class::without(&class::range('\u{1}', char::MAX), &class::union([&open, &close]));
        // A state of the plain text, whether a sigil has just been read, and the open brackets.
        explore((0, false, 0), |&(at, is_led, depth): &(usize, bool, usize)| {
            if depth > 0 {
                let deeper = (depth < tuning::DEPTH_OF_CODE)
                    .then(|| (open.clone(), (body, false, depth + 1)));
                let edges = [
                    (others.clone(), (body, false, depth)),
                    (close.clone(), (body, false, depth - 1)),
                ];
                return (false, edges.into_iter().chain(deeper).collect());
            }
            // Where `"""` opens another token, the first character has a state of its own.
            let is_first = states[0].edges.iter().any(|it| it.1.0 == at);
            let is_plain = is_led || is_first || is_body(at);
            let split = |(class, StateId(to)): &(ClassUnicode, StateId)| {
                let class = if is_led { class::without(class, &open) } else { class.clone() };
                [
                    (class::both(&class, &sigil), (*to, is_plain, 0)),
                    (class::without(&class, &sigil), (*to, false, 0)),
                ]
            };
            let entry = is_led.then(|| (open.clone(), (body, false, 1)));
            (states[at].accepting, states[at].edges.iter().flat_map(split).chain(entry).collect())
        })
    }
}

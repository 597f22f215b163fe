//! A machine's grammar read as a plain context-free one.

use super::Machine;
use super::parser::Kind;
use crate::decide::{ContextFree, Letter, Nonterminal, Production, Symbol};
use crate::interner::Interner;
use crate::{TokenId, TokenSet};

/// What a nonterminal of an outline derives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Start,
    Item(usize),
    /// Any amount of trivia.
    Gap,
    /// The rest of a token from a state of the lexer.
    Token(TokenId, usize),
}

impl Machine<'_> {
    /// A grammar for at least the words of this machine: it knows nothing of longest matches,
    /// guards, greed or restrictions.
    pub fn outline(&self) -> ContextFree {
        let mut parts = Interner::default();
        let start = Nonterminal(parts.intern(Part::Start));
        let mut productions = Vec::new();
        let mut head = start;
        while let Some(&part) = parts.get(head.0) {
            for (letter, rest) in self.bodies(part) {
                let rest = rest
                    .into_iter()
                    .map(|part| Symbol::Nonterminal(Nonterminal(parts.intern(part))));
                let body = letter.map(Symbol::Letter).into_iter().chain(rest).collect();
                productions.push(Production { head, body });
            }
            head.0 += 1;
        }
        ContextFree::new(start, &productions)
    }

    fn bodies(&self, part: Part) -> Vec<(Option<Letter>, Vec<Part>)> {
        let items = |items: &[usize]| items.iter().copied().map(Part::Item).collect::<Vec<_>>();
        let nothing = (None, Vec::new());
        match part {
            Part::Start => vec![(None, items(&self.parser.start))],
            Part::Item(item) => match &self.parser.items[item].kind {
                Kind::Token(token) => vec![(None, vec![Part::Gap, Part::Token(*token, 0)])],
                Kind::Loop(body, _) => {
                    vec![nothing, (None, [items(&body.items), vec![part]].concat())]
                }
                _ => self.parser.branches(item).iter().map(|it| (None, items(&it.items))).collect(),
            },
            Part::Gap => {
                let more =
                    self.lexer.trivia.iter().map(|it| (None, vec![Part::Token(it, 0), part]));
                more.chain([nothing]).collect()
            }
            Part::Token(token, _) if token == self.lexer.end_token => {
                vec![(Some(self.end()), vec![])]
            }
            Part::Token(token, state) => {
                let (states, wanted) = (&self.lexer.states, TokenSet::from_iter([token]));
                let moves = states[state].next.iter().enumerate().filter_map(|(letter, next)| {
                    let next = next.filter(|&next| states[next].can_match(&wanted))?;
                    Some((Some(Letter(letter)), vec![Part::Token(token, next)]))
                });
                moves.chain(states[state].accepts.contains(&token).then_some(nothing)).collect()
            }
        }
    }
}

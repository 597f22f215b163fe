//! The tokens as plain data: how a text is cut into them, and how they are written out again.

mod lines;

use std::collections::BTreeSet;
use std::ops::Range;

use ostend_grammar::{Role, TokenId};

pub(crate) use self::lines::{LineRule, Lines};
use super::matcher::Matcher;
use super::witness::Witness;

/// The tokens that a lexeme can be, narrowest first: a soft keyword and then a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Readings {
    tokens: [u16; 7],
    count: u16,
}

impl Readings {
    pub fn only(token: TokenId) -> Self {
        let mut readings = Readings::default();
        readings.push(token);
        readings
    }

    fn push(&mut self, token: TokenId) {
        if let Some(slot) = self.tokens.get_mut(usize::from(self.count)) {
            *slot = token.0 as u16;
            self.count += 1;
        }
    }

    /// Those that pass a test.
    pub fn filter(self, test: impl Fn(TokenId) -> bool) -> Self {
        let mut kept = Readings::default();
        self.iter().filter(|&it| test(it)).for_each(|it| kept.push(it));
        kept
    }

    /// These readings, and then `others`.
    pub fn then(mut self, others: Self) -> Self {
        others.iter().for_each(|it| self.push(it));
        self
    }

    pub fn first(self) -> TokenId {
        TokenId(self.tokens[0].into())
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = TokenId> {
        self.tokens.into_iter().take(self.count.into()).map(|it| TokenId(it.into()))
    }

    pub fn contains(self, token: TokenId) -> bool {
        self.iter().any(|it| it == token)
    }
}

/// A stretch of a text that is one token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lexeme {
    pub readings: Readings,
    pub span: Range<usize>,
}

/// A text in lexemes, as far as tokens match.
pub(crate) struct Scan {
    /// The lexemes, trivia included.
    pub lexemes: Vec<Lexeme>,
    /// Where no token matches.
    pub stuck: Option<usize>,
}

/// A token of a sentence, with its text. Without one it gets a made-up text.
pub(crate) type Word<'t> = (TokenId, Option<&'t str>);

/// How a token differs from another of the same shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kin {
    /// It repeats the text that the other has had, as the name in a closing tag does.
    Echo,
    /// It stands right before a certain character.
    Touching,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub matcher: Matcher,
    pub witness: Witness,
    /// A member that nothing can run into, to stand where the witness would: `a!` before `?`.
    pub sealed: Option<String>,
    /// What parts it from the next token when it is written.
    pub separator: &'static str,
    /// The only tokens that it may follow; `None` among them is the start of the text. That stands
    /// in for the parser's state, so that text between tags is cut before there is a grammar.
    pub gate: Option<BTreeSet<Option<TokenId>>>,
    /// It is free text without an opener, so two in a row are one.
    pub is_bare: bool,
    /// It is a line end or a change of indentation, and has no text.
    pub is_layout: bool,
    /// The oracle checks more about it, or about the text that it is a prefix of, than its shape.
    pub is_unchecked: bool,
    /// It takes in the rest of its line.
    pub is_open: bool,
    /// The token whose shape and witness it has.
    pub model: Option<TokenId>,
    /// How it differs from its model.
    pub kin: Option<Kin>,
    /// The type of names that it may stand for in some places, though it is reserved.
    pub may_name: Option<TokenId>,
    /// Whether its witness has been chosen among its members, and so should stay.
    pub is_chosen: bool,
    /// Whether its witness cannot pass for other tokens.
    pub has_junk: bool,
    /// The readings of its witness.
    pub readings: Readings,
}

impl Token {
    pub fn role(&self) -> Role {
        self.matcher.terminal.role
    }

    /// Whether all its lexemes are alike.
    pub fn is_literal(&self) -> bool {
        self.is_layout || self.matcher.literal().is_some()
    }

    /// Its model, if it is that `kin` of it.
    pub fn model_if(&self, kin: Kin) -> Option<TokenId> {
        self.model.filter(|_| self.kin == Some(kin))
    }

    pub fn may_follow(&self, previous: Option<TokenId>) -> bool {
        self.gate.as_ref().is_none_or(|gate| gate.contains(&previous))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lexicon {
    pub tokens: Vec<Token>,
    pub tight_start: bool,
    pub tight_end: bool,
    /// What a line break means, if it is more than a blank.
    pub lines: Option<Lines>,
    /// Whether the end of the text is no line end without a break.
    pub needs_last_break: bool,
    /// The tokens in the order in which they win a tie.
    pub order: Vec<TokenId>,
    /// For each byte, those of them that can start with it.
    starters: Vec<Vec<TokenId>>,
}

impl std::ops::Index<TokenId> for Lexicon {
    type Output = Token;

    fn index(&self, id: TokenId) -> &Token {
        &self.tokens[id.0]
    }
}

impl Lexicon {
    pub fn ids(&self) -> impl Iterator<Item = TokenId> + Clone + use<> {
        (0..self.tokens.len()).map(TokenId)
    }

    /// The token itself, or that of which it is the touching variant.
    pub fn loose(&self, id: TokenId) -> TokenId {
        self[id].model_if(Kin::Touching).unwrap_or(id)
    }

    pub fn is_trivia(&self, lexeme: &Lexeme) -> bool {
        self[lexeme.readings.first()].role() == Role::Trivia
    }

    /// Sets the order in which tokens win a tie.
    pub fn arrange(&mut self, order: Vec<TokenId>) {
        let starters = |byte| {
            order.iter().copied().filter(|&id| self[id].matcher.may_start_with(byte)).collect()
        };
        self.starters = (0..=u8::MAX).map(starters).collect();
        self.order = order;
    }

    /// The longest match at the start of `text`, after the token `previous`.
    pub fn next(&self, text: &str, previous: Option<TokenId>) -> Option<(Readings, usize)> {
        let (mut readings, mut longest, mut is_settled) = (Readings::default(), 0, false);
        for &id in self.starters.get(usize::from(*text.as_bytes().first()?))? {
            let token = &self[id];
            let length = token.may_follow(previous).then(|| token.matcher.longest(text)).flatten();
            let Some(length) = length else { continue };
            if length > longest {
                (readings, longest, is_settled) = (Readings::default(), length, false);
            }
            if length == longest && !is_settled {
                readings.push(id);
                is_settled = token.gate.is_some() && token.kin != Some(Kin::Touching)
                    || token.role() == Role::Trivia
                    || token.is_literal() && token.role() == Role::Global;
            }
        }
        (longest > 0).then_some((readings, longest))
    }

    pub fn scan(&self, text: &str) -> Scan {
        let (mut lexemes, mut at, mut previous) = (Vec::new(), 0, None);
        while let Some((readings, length)) = self.next(&text[at..], previous) {
            let lexeme = Lexeme { readings, span: at..at + length };
            if !self.is_trivia(&lexeme) {
                previous = Some(self.loose(readings.first()));
            }
            lexemes.push(lexeme);
            at += length;
        }
        Scan { lexemes, stuck: (at < text.len()).then_some(at) }
    }

    /// The lexemes of `text` that are not trivia and those of its layout, if tokens match all of it.
    pub fn lexemes(&self, text: &str) -> Option<Vec<Lexeme>> {
        let Scan { mut lexemes, stuck } = self.scan(text);
        let is_loose = |it: Option<&Lexeme>| it.is_some_and(|it| self.is_trivia(it));
        let is_padded = self.tight_start && is_loose(lexemes.first())
            || self.tight_end && is_loose(lexemes.last());
        lexemes.retain(|it| !self.is_trivia(it));
        self.with_layout(text, (stuck.is_none() && !is_padded).then_some(lexemes)?)
    }

    /// Writes words with a separator after each but the last. No two made-up names are the same,
    /// as many oracles refuse a key that stands twice.
    pub fn render(&self, words: &[Word]) -> String {
        let mut text = String::new();
        let (mut separator, mut level) = ("", 0_usize);
        for (serial, &(id, given)) in words.iter().enumerate() {
            if self[id].is_layout {
                level = level.saturating_add_signed(self.step(id));
                text.truncate(text.trim_end_matches(' ').len());
                text.extend((self.step(id) == 0).then_some('\n'));
                text.push_str(given.unwrap_or(&" ".repeat(level)));
                separator = "";
                continue;
            }
            text.push_str(std::mem::replace(&mut separator, self[id].separator));
            match given {
                Some(given) => text.push_str(given),
                None => match self.sealed_before(id, words.get(serial + 1)) {
                    Some(sealed) => text.push_str(sealed),
                    None => self[id].witness.write(serial, &mut text),
                },
            }
        }
        text
    }

    /// The sealed member of a token, if its witness would take in a mark that comes `next`.
    fn sealed_before(&self, id: TokenId, next: Option<&Word>) -> Option<&str> {
        let (token, sealed) = (&self[id], self[id].sealed.as_deref()?);
        let joined = token.witness.text(0) + self[next?.0].matcher.literal()?;
        token.matcher.matches(&joined).then_some(sealed)
    }

    /// As [`Lexicon::render`], unless the text would be cut into other tokens, as a name between
    /// two tags would.
    pub fn render_faithfully(&self, words: &[Word]) -> Option<String> {
        let text = self.render(words);
        let has_gates = self
            .tokens
            .iter()
            .any(|it| it.gate.is_some() || it.is_open && it.role() != Role::Trivia);
        let has_layout = self.lines.is_some() && self.implied_mark().is_none();
        if !has_gates && !has_layout && words.iter().all(|it| !self[it.0].separator.is_empty()) {
            return Some(text);
        }
        // Only the oracle can tell where a text with junk in it may stand, so a name takes its place.
        let is_name =
            |it: &TokenId| matches!(&self[*it].witness, Witness::Lettered(head, _) if head == "q");
        let name = self.ids().find(is_name).filter(|_| words.iter().any(|it| self[it.0].has_junk));
        if let Some(name) = name {
            let plain = words.iter().map(|&it| if self[it.0].has_junk { (name, None) } else { it });
            return self.render_faithfully(&Vec::from_iter(plain)).map(|_| text);
        }
        let mut meant = Vec::from_iter(words.iter().map(|word| word.0));
        meant.retain(|&id| !self[id].is_layout || self.implied_mark().is_none());
        meant.dedup_by(|a, b| a == b && self[*a].is_bare);
        let read = self.lexemes(&text)?;
        let is_same = read.len() == meant.len()
            && read.iter().zip(meant).all(|(lexeme, id)| lexeme.readings.contains(id));
        is_same.then_some(text)
    }
}

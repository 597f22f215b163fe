//! Brackets, found by counting tokens in the examples.
//!
//! A closer is a token that up to three openers match in number in every example, and that never
//! comes first: `)`, and Lua's `end` for `function`, `if` and `do`.

use std::collections::BTreeMap;

use ostend_grammar::TokenId;

use super::Structure;
use crate::hypothesis::Symbol;
use crate::lexer::context::is_word;
use crate::lexer::lexicon::Kin;
use crate::query::{Asked, Search};
use crate::tuning;

#[derive(Clone, Copy, Debug)]
struct Side {
    opens: bool,
    /// The token that all tokens of one bracket were counted against.
    pair: TokenId,
    /// Whether the inside is a phrase. That of `<` and `</` is none, as it ends within a tag.
    encloses: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Brackets {
    sides: BTreeMap<TokenId, Side>,
}

/// Which brackets of one sentence belong together. One without a partner is an ordinary token.
pub(super) struct Nesting {
    partners: Vec<Option<usize>>,
}

/// How often each token stands in each sentence.
type Counts = BTreeMap<TokenId, Vec<isize>>;

impl Structure<'_, '_> {
    /// The brackets of the examples.
    pub(super) fn find_brackets(&self) -> Asked<Brackets> {
        let lexicon = &self.lexicon;
        let loose = |&symbol: &Symbol| match symbol {
            Symbol::Token(id) => Symbol::Token(lexicon.loose(id)),
            other => other,
        };
        let sentences = Vec::from_iter(
            self.corpus.sentences.iter().map(|it| Vec::from_iter(it.iter().map(loose))),
        );
        let counts_of = |id| {
            sentences
                .iter()
                .map(move |it| it.iter().filter(|&&it| it == Symbol::Token(id)).count() as isize)
        };
        let literals = lexicon.ids().filter(|&id| lexicon[id].is_literal());
        let counts: Counts = literals.map(|id| (id, counts_of(id).collect())).collect();
        let mut singles = Vec::from_iter(counts.keys().copied());
        singles.retain(|id| counts[id].iter().any(|&it| it > 0));
        singles.sort_by_key(|id| std::cmp::Reverse(counts[id].iter().sum::<isize>()));

        let mut candidates = Vec::new();
        for (is_closer, &single) in
            [true, false].into_iter().flat_map(|it| singles.iter().map(move |id| (it, id)))
        {
            let others = Vec::from_iter(singles.iter().copied().filter(|&it| it != single));
            let support = counts[&single].iter().filter(|&&it| it > 0).count();
            // The lexer may have cut a few sentences wrongly.
            let odd = support / tuning::SENTENCES_PER_ODD_ONE;
            for set in (1..=tuning::OPENERS)
                .flat_map(|size| summands(&counts[&single], &others, &counts, size, odd))
            {
                let all = || set.iter().chain([&single]).map(|&id| &lexicon[id]);
                let echoes = lexicon.tokens.iter().filter(|it| it.kin == Some(Kin::Echo));
                let is_tight = echoes
                    .flat_map(|it| it.gate.iter().flatten().flatten())
                    .any(|it| set.contains(it) || *it == single);
                let side = |opens| Side { opens, pair: single, encloses: is_closer && !is_tight };
                let sides =
                    set.iter().map(|&id| (id, side(is_closer))).chain([(single, side(!is_closer))]);
                let bracket = Brackets { sides: sides.collect() };
                let Some(nested) = bracket.nested(&sentences) else { continue };
                let has_word =
                    all().any(|it| it.matcher.literal().is_some_and(|it| it.contains(is_word)));
                let is_shown = match set.len() {
                    1 => nested > 0 || !has_word && support >= tuning::BRACKET_SUPPORT,
                    _ => nested > 1 || nested == 1 && support > tuning::BRACKET_SUPPORT,
                };
                // Among the hundreds of keywords of ample examples, a few counts agree by chance.
                let is_rare =
                    |id| counts[id].iter().filter(|&&it| it > 0).count() < tuning::BRACKET_SUPPORT;
                let is_shown =
                    is_shown && !(self.corpus.is_ample && has_word && set.iter().any(is_rare));
                // Pairs that nest come first, so that `=` and `;` cannot cross them.
                let rank = (nested == 0, set.len() > 1, std::cmp::Reverse(nested));
                candidates.extend(is_shown.then_some((rank, single, set, bracket)));
            }
        }
        candidates.sort_by_key(|it| it.0);
        let mut brackets = Brackets::default();
        for (_, single, set, bracket) in candidates {
            if bracket.sides.keys().any(|it| brackets.sides.contains_key(it)) {
                continue;
            }
            let mut tried = brackets.clone();
            tried.sides.extend(bracket.sides);
            let is_chance = || {
                Ok(set.iter().any_ok(|&&id| self.is_replaceable(id, &set))?
                    || self.is_replaceable(single, &[])?)
            };
            // No chance makes counts agree in so many examples.
            let is_common =
                counts[&single].iter().filter(|&&it| it > 1).count() >= tuning::SURE_SUPPORT;
            if tried.nested(&sentences).is_some()
                && (self.corpus.is_ample && is_common || !is_chance()?)
            {
                log::debug!(
                    "bracket {}",
                    self.show(&Vec::from_iter(
                        set.iter().chain([&single]).map(|&it| Symbol::Token(it))
                    ))
                );
                brackets = tried;
            }
        }
        let variants =
            lexicon.ids().filter_map(|id| Some((id, *brackets.sides.get(&lexicon.loose(id))?)));
        Ok(Brackets { sides: variants.collect() })
    }

    /// Whether `id` can be left out, or give way to a token that is not among its `substitutes`. Then
    /// its count is chance, as that of `>=` may be in a few short examples.
    fn is_replaceable(&self, id: TokenId, substitutes: &[TokenId]) -> Asked<bool> {
        let (symbol, corpus) = (Symbol::Token(id), &self.corpus);
        let sentences = corpus.sentences.iter().filter(|it| it.contains(&symbol));
        let Some(sentence) = sentences.min_by_key(|it| it.len()) else { return Ok(false) };
        let Some(at) = sentence.iter().position(|&it| it == symbol) else { return Ok(false) };
        if self.is_valid(&[&sentence[..at], &sentence[at + 1..]].concat())? {
            return Ok(true);
        }
        let (before, after) = (sentence[..at].last().copied(), sentence.get(at + 1).copied());
        let others = self.lexicon.ids().filter(|&it| {
            let other = Some(Symbol::Token(it));
            let is_other =
                self.lexicon.loose(it) != id && !substitutes.contains(&self.lexicon.loose(it));
            let sides = [corpus.are_neighbours(before, other), corpus.are_neighbours(other, after)];
            // A few examples may not show another operator between just these two.
            is_other && if corpus.is_ample { sides == [true; 2] } else { sides != [false; 2] }
        });
        others.take(tuning::MARKS_TRIED).any_ok(|&other| {
            self.is_valid(&[&sentence[..at], &[Symbol::Token(other)], &sentence[at + 1..]].concat())
        })
    }
}

impl Brackets {
    /// How many brackets lie within others, if nearly all sentences have theirs matched.
    fn nested(&self, sentences: &[Vec<Symbol>]) -> Option<usize> {
        let nested_in = |sentence: &Vec<Symbol>| {
            let (mut open, mut nested) = (Vec::new(), 0);
            for side in sentence.iter().filter_map(|&it| self.side(it)) {
                nested += usize::from(side.opens && !open.is_empty());
                match side.opens {
                    true => open.push(side.pair),
                    false => _ = open.pop().filter(|&it| it == side.pair)?,
                }
            }
            Some(nested)
        };
        let matched = Vec::from_iter(sentences.iter().filter_map(nested_in));
        let odd = sentences.len() - matched.len();
        (odd <= sentences.len() / tuning::SENTENCES_PER_ODD_ONE).then(|| matched.iter().sum())
    }

    fn side(&self, symbol: Symbol) -> Option<Side> {
        let Symbol::Token(id) = symbol else { return None };
        self.sides.get(&id).copied()
    }

    /// The symbols after which a phrase starts.
    pub fn openers(&self) -> impl Iterator<Item = Symbol> {
        self.sides.keys().map(|&it| Symbol::Token(it)).filter(|&it| self.encloses(it))
    }

    /// Each such opener with its closer.
    pub fn pairs(&self) -> impl Iterator<Item = [Symbol; 2]> {
        self.openers().filter_map(|it| Some([it, Symbol::Token(self.side(it)?.pair)]))
    }

    /// Whether a phrase starts after `symbol`.
    pub fn encloses(&self, symbol: Symbol) -> bool {
        self.side(symbol).is_some_and(|it| it.opens && it.encloses)
    }

    /// How many more brackets are opened than closed.
    pub fn depth(&self, symbols: &[Symbol]) -> isize {
        symbols.iter().filter_map(|&it| self.side(it)).map(|it| if it.opens { 1 } else { -1 }).sum()
    }

    pub fn nesting(&self, symbols: &[Symbol]) -> Nesting {
        let (mut partners, mut open) = (vec![None; symbols.len()], Vec::new());
        let sides = Vec::from_iter(
            symbols.iter().enumerate().filter_map(|(at, &it)| Some((at, self.side(it)?))),
        );
        let mut surplus: BTreeMap<TokenId, isize> = BTreeMap::new();
        sides.iter().for_each(|(_, it)| {
            *surplus.entry(it.pair).or_default() += if it.opens { 1 } else { -1 }
        });
        for (at, side) in sides {
            // A stray opener must not hide the one before it from its closer.
            while open.last().is_some_and(|it: &(usize, TokenId)| {
                !side.opens && it.1 != side.pair && surplus[&it.1] > 0
            }) {
                open.pop();
            }
            if side.opens {
                open.push((at, side.pair));
            } else if let Some((opener, _)) = open.pop_if(|it| it.1 == side.pair) {
                (partners[opener], partners[at]) = (Some(at), Some(opener));
            }
        }
        Nesting { partners }
    }
}

/// The sets of `size` tokens whose counts add up to `total` in all sentences but a few `odd` ones.
fn summands(
    total: &[isize],
    tokens: &[TokenId],
    counts: &Counts,
    size: usize,
    odd: usize,
) -> Vec<Vec<TokenId>> {
    if size == 0 {
        return Vec::from_iter((total.iter().filter(|&&it| it != 0).count() <= odd).then(Vec::new));
    }
    let rest = |id: &TokenId| {
        let rest = Vec::from_iter(total.iter().zip(&counts[id]).map(|(all, own)| all - own));
        let is_shown = counts[id].iter().filter(|&&it| it > 0).count() > 2 * odd;
        (is_shown && rest.iter().filter(|&&it| it < 0).count() <= odd).then_some((*id, rest))
    };
    let fitting = Vec::from_iter(tokens.iter().filter_map(rest));
    let ids = Vec::from_iter(fitting.iter().map(|it| it.0));
    let sets = fitting.iter().enumerate().flat_map(|(at, (id, rest))| {
        let others = summands(rest, &ids[at + 1..], counts, size - 1, odd);
        others.into_iter().map(|set| [vec![*id], set].concat())
    });
    sets.collect()
}

impl Nesting {
    /// The closer of the opener at `at`.
    pub fn closer(&self, at: usize) -> Option<usize> {
        self.partners[at].filter(|&it| it > at)
    }

    /// The ends of the balanced spans that start at `start` and are not empty, nearest first.
    pub fn ends(&self, start: usize) -> impl Iterator<Item = usize> {
        let next = |&at: &usize| match *self.partners.get(at)? {
            Some(partner) => (partner > at).then_some(partner + 1),
            None => Some(at + 1),
        };
        std::iter::successors(Some(start), next).skip(1)
    }
}

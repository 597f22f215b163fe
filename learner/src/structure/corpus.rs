//! What the examples show without any query: brackets, neighbours and frequent phrases.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use ostend_grammar::TokenId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Phrase;
use super::brackets::Brackets;
use crate::hypothesis::Symbol;
use crate::lexer::lexicon::Lexicon;
use crate::shrink::Cut;
use crate::tuning;

/// What comes before the inside of a bracket: its opener, after the symbol before that if it is given.
pub(super) type Opening = Vec<Symbol>;

#[derive(Clone)]
pub(super) struct Corpus {
    /// Whether the examples have shown all large constructs that are in use.
    pub is_ample: bool,
    pub brackets: Brackets,
    pub sentences: Rc<[Phrase]>,
    /// Symbols that stand side by side; `None` is the start or the end.
    neighbours: FxHashSet<[Option<Symbol>; 2]>,
    /// The token types, commonest first.
    pub values: Vec<Symbol>,
    /// Tokens after which a line break never stands for a mark, though elsewhere it must: `{`.
    pub continued: BTreeSet<TokenId>,
    directives: BTreeSet<Symbol>,
    inner_directives: BTreeSet<Symbol>,
    /// The tokens of the layout, the line end last.
    layout: Vec<Symbol>,
    samples: BTreeMap<Opening, Vec<Phrase>>,
}

/// Whether examples are so many that what only a made-up text shows is likely to be a quirk.
pub(crate) fn are_ample(texts: &[&str]) -> bool {
    texts.iter().map(|it| it.len()).sum::<usize>() >= tuning::BYTES_OF_AMPLE_CORPUS
}

impl Corpus {
    pub fn new(texts: &[&str], lexicon: &Lexicon) -> Self {
        let lexemes = texts.iter().filter_map(|text| lexicon.lexemes(text));
        let sentences: Vec<Phrase> = lexemes
            .map(|it| it.iter().map(|it| Symbol::Token(it.readings.first())).collect())
            .collect();
        let mut counts: BTreeMap<Symbol, usize> = BTreeMap::new();
        let is_type = |it: &&Symbol| matches!(it, Symbol::Token(id) if !lexicon[*id].is_literal() && lexicon.loose(*id) == *id);
        sentences
            .iter()
            .flatten()
            .filter(is_type)
            .for_each(|&it| *counts.entry(it).or_default() += 1);
        let mut values = Vec::from_iter(counts.keys().copied());
        values.sort_by_key(|it| std::cmp::Reverse(counts[it]));
        let brackets = Brackets::default();
        let mut corpus = Corpus {
            is_ample: are_ample(texts),
            brackets,
            sentences: Rc::default(),
            neighbours: FxHashSet::default(),
            values,
            continued: BTreeSet::new(),
            directives: BTreeSet::new(),
            inner_directives: BTreeSet::new(),
            layout: lexicon.ids().filter(|&id| lexicon[id].is_layout).map(Symbol::Token).collect(),
            samples: BTreeMap::new(),
        };
        sentences.iter().for_each(|it| corpus.note(it));
        Corpus { sentences: sentences.into(), ..corpus }
    }

    /// Remembers the neighbours in an accepted sentence.
    pub fn note(&mut self, sentence: &[Symbol]) {
        let padded = || [None].into_iter().chain(sentence.iter().copied().map(Some)).chain([None]);
        self.neighbours.extend(padded().zip(padded().skip(1)).map(<[_; 2]>::from));
    }

    pub fn are_neighbours(&self, left: Option<Symbol>, right: Option<Symbol>) -> bool {
        self.neighbours.contains(&[left, right])
    }

    /// Whether a mark mostly has neighbours that a number or a string has too, as `...` does and no
    /// operator.
    pub fn stands_as_value(&self, mark: Symbol) -> bool {
        let places = self.sentences.iter().flat_map(|it| it.windows(3)).filter(|it| it[1] == mark);
        let is_alike = |three: &&[Symbol]| {
            let values = self.values.iter().skip(1).take(tuning::VALUES_PLACED).map(|&it| Some(it));
            let is_beside = |it| {
                self.are_neighbours(Some(three[0]), it) && self.are_neighbours(it, Some(three[2]))
            };
            values.into_iter().any(is_beside) && !self.values.contains(&three[0])
        };
        let (alike, others): (Vec<_>, Vec<_>) = places.partition(is_alike);
        alike.len() >= others.len()
    }

    /// Whether a symbol has started a sentence, or the inside of a bracket.
    pub fn may_lead(&self, symbol: Symbol) -> bool {
        let mut starts = self.brackets.openers().map(Some).chain([None]);
        starts.any(|it| self.are_neighbours(it, Some(symbol)))
    }

    /// Finds the directives that the examples have only between two others, and without text: `#else`.
    pub fn find_inner_directives(&mut self, lexicon: &Lexicon) {
        let is_directive =
            |it: &Symbol| matches!(it, Symbol::Token(id) if lexicon[*id].matcher.is_padded);
        self.directives = lexicon.ids().map(Symbol::Token).filter(is_directive).collect();
        let outer = BTreeSet::from_iter(
            self.sentences.iter().flat_map(|it| self.outer_directives(it.iter().copied())),
        );
        let gates = lexicon.tokens.iter().flat_map(|it| it.gate.iter().flatten().flatten());
        let has_text = BTreeSet::from_iter(gates.copied().map(Symbol::Token));
        self.inner_directives = &(&self.directives - &outer) - &has_text;
    }

    /// The directives of a sentence that no others enclose.
    fn outer_directives(
        &self,
        sentence: impl Iterator<Item = Symbol>,
    ) -> impl Iterator<Item = Symbol> {
        let mut depth = 0;
        sentence.filter(|it| self.directives.contains(it)).filter(move |&it| {
            let step = self.brackets.depth(&[it]);
            depth += step;
            step != 0 || depth == 0
        })
    }

    /// Whether such a directive stands alone. A lax oracle then takes it for an unknown one.
    pub fn has_stray_directive(&self, sentence: impl Iterator<Item = Symbol>) -> bool {
        !self.inner_directives.is_empty()
            && self.outer_directives(sentence).any(|it| self.inner_directives.contains(&it))
    }

    /// Ways to shorten a phrase, each in one balanced part of at most `longest` tokens or brackets:
    /// it is left out, or gives way to a value or to what its last bracket holds.
    pub fn cuts(&self, phrase: &[Symbol], longest: usize) -> Vec<Cut<Symbol>> {
        let nesting = self.brackets.nesting(phrase);

        let mut cuts = Vec::new();
        for start in 0..phrase.len() {
            let mut last = start;
            for end in nesting.ends(start).take(longest) {
                let inside = (end > last + 2).then(|| phrase[last + 1..end - 1].to_vec());
                let fillers = [
                    Some(Vec::new()),
                    Some(self.value_for(&phrase[start..end]))
                        .filter(|it| (1..end - start).contains(&it.len())),
                    inside,
                ];
                cuts.extend(
                    fillers
                        .into_iter()
                        .flatten()
                        .map(|inserted| Cut { removed: start..end, inserted }),
                );
                last = end;
            }
        }
        cuts
    }

    /// The commonest value, on a line of its own if `part` ends one.
    pub fn value_for(&self, part: &[Symbol]) -> Phrase {
        if part.first().is_some_and(|it| self.layout.contains(it)) {
            // A block on lines of its own would become one that follows its head.
            return Vec::new();
        }
        let ends_line = part.last().is_some_and(|it| self.layout.contains(it));
        self.values
            .first()
            .into_iter()
            .chain(self.layout.last().filter(|_| ends_line))
            .copied()
            .collect()
    }

    /// What tells a phrase from similar ones: its literals, or its types if it has no literal.
    pub fn shape(&self, phrase: &[Symbol]) -> BTreeSet<Symbol> {
        let literals =
            BTreeSet::from_iter(phrase.iter().copied().filter(|it| !self.values.contains(it)));
        if literals.is_empty() { phrase.iter().copied().collect() } else { literals }
    }

    /// Short phrases, one of each shape, that may be the whole inside of a bracket, or a whole
    /// sentence if `opening` is empty. Frequent ones come first.
    pub fn samples(&mut self, opening: &[Symbol]) -> Vec<Phrase> {
        if !self.samples.contains_key(opening) {
            self.samples.insert(opening.to_vec(), self.find_samples(opening));
        }
        self.samples[opening].clone()
    }

    fn find_samples(&self, opening: &[Symbol]) -> Vec<Phrase> {
        let nestings = Vec::from_iter(self.sentences.iter().map(|it| self.brackets.nesting(it)));
        let mut insides = Vec::new();
        for (sentence, nesting) in self.sentences.iter().zip(&nestings) {
            let starts = (0..sentence.len()).filter(|&at| {
                sentence[..at].ends_with(opening) && (at == 0 || !opening.is_empty())
            });
            insides.extend(
                starts.filter_map(|start| {
                    Some((sentence, nesting, start..nesting.ends(start).last()?))
                }),
            );
        }
        let firsts = FxHashSet::from_iter(insides.iter().map(|it| it.0[it.2.start]));
        let lasts = FxHashSet::from_iter(insides.iter().map(|it| it.0[it.2.end - 1]));

        // A long inside is likely to be a list, whose items start and end as whole insides do.
        let mut counts: FxHashMap<&[Symbol], usize> = FxHashMap::default();
        for (sentence, nesting, inside) in insides {
            let is_long = inside.len() > tuning::LONGEST_WITNESS;
            let may_end =
                |at: usize| at == inside.end || is_long && lasts.contains(&sentence[at - 1]);
            let later = nesting
                .ends(inside.start)
                .filter(|&at| at < inside.end && may_end(at) && firsts.contains(&sentence[at]));
            for start in [inside.start].into_iter().chain(later) {
                let ends =
                    nesting.ends(start).take_while(|end| end - start <= tuning::LONGEST_WITNESS);
                let ends = ends.filter(|&end| {
                    end == inside.end || may_end(end) && firsts.contains(&sentence[end])
                });
                ends.for_each(|end| *counts.entry(&sentence[start..end]).or_default() += 1);
            }
        }
        self.commonest(counts)
    }

    /// Short phrases that stand between two symbols, as [`Corpus::samples`] gives them for a bracket.
    pub fn between(&self, before: Symbol, after: Symbol) -> Vec<Phrase> {
        let mut counts: FxHashMap<&[Symbol], usize> = FxHashMap::default();
        for sentence in self.sentences.iter() {
            let nesting = self.brackets.nesting(sentence);
            for start in (1..sentence.len()).filter(|&at| sentence[at - 1] == before) {
                let ends =
                    nesting.ends(start).take_while(|end| end - start <= tuning::LONGEST_WITNESS);
                ends.filter(|&end| sentence.get(end) == Some(&after))
                    .for_each(|end| *counts.entry(&sentence[start..end]).or_default() += 1);
            }
        }
        self.commonest(counts)
    }

    fn commonest(&self, counts: FxHashMap<&[Symbol], usize>) -> Vec<Phrase> {
        let mut phrases = Vec::from_iter(counts);
        phrases.sort_by(|a, b| (b.1 * a.0.len()).cmp(&(a.1 * b.0.len())).then(a.0.cmp(b.0)));
        let mut shapes = BTreeSet::new();
        let distinct = phrases.into_iter().filter(|it| shapes.insert(self.shape(it.0)));
        distinct.map(|it| it.0.to_vec()).take(tuning::SAMPLES_PER_BRACKET).collect()
    }
}

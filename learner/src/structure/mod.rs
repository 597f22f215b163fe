//! The structure stage: learns a context-free grammar over the tokens.
//!
//! An example that does not parse is cut down to a short counterexample. The smallest part of
//! it that a nonterminal lacks becomes a word of that nonterminal's automaton, with calls in the
//! place of parts that other nonterminals hold. After a new nonterminal the automata are built again
//! from the counterexamples, which costs few queries as the answers are remembered.
//!
//! | module | its job |
//! | --- | --- |
//! | [`piece`], [`excerpt`], [`cuts`] | from an example to a counterexample |
//! | [`explain`], [`calls`] | from a counterexample to words of automata |
//! | [`cores`], [`nesting`], [`share`], [`items`] | new nonterminals |
//! | [`substitutes`], [`complete`], [`probe`] | what no example shows |
//! | [`audit`] | what the hypothesis accepts wrongly |
//! | [`restrict`] | phrases that are legal only in some surroundings |

mod audit;
mod brackets;
mod calls;
mod complete;
mod cores;
mod corpus;
mod cuts;
mod excerpt;
mod explain;
mod export;
mod items;
mod lines;
mod nesting;
mod nonterminal;
mod parser;
mod piece;
mod probe;
mod restrict;
mod rows;
mod segments;
mod share;
mod show;
mod substitutes;
mod trim;
mod values;
mod witnesses;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use ostend_grammar::{RuleId, TokenId};
use rustc_hash::FxHashMap;

use self::corpus::Corpus;
pub(crate) use self::corpus::are_ample;
pub(crate) use self::excerpt::Outcome;
use self::nonterminal::{Nonterminal, Site};
use self::parser::{Chart, Input, Parser};
pub(crate) use self::probe::Guess;
pub(crate) use self::values::Need;
use crate::hypothesis::Symbol;
use crate::lexer::lexicon::Lexicon;
use crate::query::{Asked, Queries};
use crate::{Purpose, tuning};

/// Tokens in a row. The only calls among them are of restricted phrases.
type Phrase = Vec<Symbol>;

/// Tokens and calls in a row: a word of an automaton.
type Form = Vec<Symbol>;

const START: RuleId = RuleId(0);

/// The hypothesis, and what is needed to go on learning it.
#[derive(Clone)]
pub(crate) struct Structure<'q, 'o> {
    queries: &'q Queries<'o>,
    lexicon: Rc<Lexicon>,
    /// The answers about tokens as this lexicon writes them. That saves writing them again.
    verdicts: Rc<RefCell<FxHashMap<Box<[u16]>, bool>>>,
    corpus: Corpus,
    nonterminals: Vec<Nonterminal>,
    widest_first: Vec<RuleId>,
    parser: Rc<Parser>,
    accepts_empty: bool,
    /// Whether the examples show something that could be a core of values.
    pub may_have_cores: bool,
    items: Option<items::Items>,
    /// The sentences that the automata are built from, each with an accepted text.
    counterexamples: BTreeMap<Phrase, String>,
    /// Whether the automata must be built again.
    is_stale: bool,
    /// For each opener, insides that no nonterminal of the time held.
    odd_insides: BTreeMap<Symbol, BTreeSet<Phrase>>,
    /// Symbols after which a nonterminal nests without a bracket, as a statement does after `do`.
    nested_after: BTreeSet<(Symbol, RuleId)>,
    /// Callers and callees of the calls that are not nested. They form no cycle.
    flat_calls: BTreeSet<(RuleId, RuleId)>,
    /// Callers and callees between which such a call would be ambiguous.
    ambiguous_calls: BTreeSet<(RuleId, RuleId)>,
    /// Whether a call has ever fitted a place. If not, it is not tried there again for a mere name.
    calls_tried: BTreeMap<(calls::Place, RuleId), bool>,
    /// Made-up sentences that would have cost too many states.
    oddities: BTreeSet<Phrase>,
    /// Forms that take each witness of a callee, but not all together.
    false_forms: BTreeSet<(RuleId, Vec<Symbol>)>,
    /// Sets of phrases that have been tried as a shared nonterminal.
    proposed: BTreeSet<BTreeSet<Phrase>>,
    /// What the examples need, once the hypothesis is trimmed and only loses sentences.
    usage: Option<trim::Usage>,
}

impl Index<RuleId> for Structure<'_, '_> {
    type Output = Nonterminal;

    fn index(&self, id: RuleId) -> &Nonterminal {
        &self.nonterminals[id.0]
    }
}

impl IndexMut<RuleId> for Structure<'_, '_> {
    fn index_mut(&mut self, id: RuleId) -> &mut Nonterminal {
        &mut self.nonterminals[id.0]
    }
}

impl<'q, 'o> Structure<'q, 'o> {
    /// A hypothesis without sentences. The `texts` are examples that the lexicon cuts rightly.
    pub fn new(queries: &'q Queries<'o>, lexicon: &Rc<Lexicon>, texts: &[&str]) -> Self {
        let start = Nonterminal { contexts: vec![Site::default()], ..Nonterminal::default() };
        Structure {
            queries,
            lexicon: Rc::clone(lexicon),
            verdicts: Rc::default(),
            corpus: Corpus::new(texts, lexicon),
            nonterminals: vec![start],
            widest_first: Vec::new(),
            parser: Rc::default(),
            accepts_empty: false,
            may_have_cores: false,
            items: None,
            counterexamples: BTreeMap::new(),
            is_stale: false,
            odd_insides: BTreeMap::new(),
            nested_after: BTreeSet::new(),
            flat_calls: BTreeSet::new(),
            ambiguous_calls: BTreeSet::new(),
            calls_tried: BTreeMap::new(),
            oddities: BTreeSet::new(),

            false_forms: BTreeSet::new(),
            proposed: BTreeSet::new(),
            usage: None,
        }
    }

    /// Finds the first witnesses of the start, in the `texts` that it was made with.
    pub fn begin(&mut self, texts: &[&str], cores: Need) -> Asked {
        let _charge = self.queries.charge(Purpose::Nonterminals);
        if let Some(sentences) = self.marked_sentences(texts)? {
            sentences.iter().for_each(|it| self.corpus.note(it));
            self.corpus.sentences = sentences.into();
        }
        self.corpus.brackets = self.find_brackets()?;
        self.corpus.find_inner_directives(&self.lexicon);
        self.accepts_empty = self.queries.accepts("")?;
        let samples = self.corpus.samples(&[]);
        let mut samples = self.fitting(&Site::default(), samples)?;
        if self.corpus.is_ample {
            self.find_value_core(cores)?;
            samples = self.find_item_core(&Site::default(), samples)?;
        }
        samples.sort_by_key(Vec::len);
        for sample in samples {
            self.note(START, &self.plainest(START, sample)?);
        }
        self.adopt_witnesses(START)?;
        self.settle()
    }

    /// Takes over a newer lexicon, unless it writes some counterexample differently. Then nothing that was
    /// learned can be relied on, and the result is the counterexamples' texts, to start again from.
    pub fn adopt(&mut self, lexicon: &Rc<Lexicon>) -> Option<Vec<String>> {
        let is_upset = self.is_upset_by(lexicon);
        if std::mem::replace(&mut self.lexicon, Rc::clone(lexicon)) != *lexicon {
            self.verdicts = Rc::default();
        }
        let mut texts = is_upset.then(|| Vec::from_iter(self.counterexamples.values().cloned()))?;
        texts.sort_by_key(String::len);
        Some(texts)
    }

    /// Whether a newer lexicon writes some counterexample differently.
    pub fn is_upset_by(&self, lexicon: &Lexicon) -> bool {
        let old = &self.lexicon;
        let is_changed = |id| {
            old[id].witness != lexicon[id].witness
                || old[id].separator != lexicon[id].separator
                || old[id].is_literal() != lexicon[id].is_literal()
        };
        let is_used = |id| {
            self.corpus.values.contains(&Symbol::Token(id))
                || self.counterexamples.keys().any(|it| it.contains(&Symbol::Token(id)))
        };
        old.ids().any(|id| is_changed(id) && is_used(id))
            || old.lines != lexicon.lines && !self.counterexamples.is_empty()
            || lexicon.ids().skip(old.tokens.len()).any(|id| lexicon.loose(id) != id)
    }

    /// The accepted texts that the automata are built from.
    pub fn counterexample_texts(&self) -> Vec<&str> {
        self.counterexamples.values().map(String::as_str).collect()
    }

    /// The number of states and edges.
    pub fn size(&self) -> usize {
        let edges = |id: RuleId| self[id].dfa.states.iter().map(|it| it.edges.len()).sum::<usize>();
        self.live().into_iter().map(|id| self[id].dfa.live_states() + edges(id)).sum()
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.nonterminals.iter().map(|it| it.dfa.live_states()).sum()
    }

    /// Whether a nonterminal has grown past any that a person would write.
    pub fn is_outgrown(&self) -> bool {
        self.nonterminals.len() > tuning::NONTERMINALS
            || self
                .nonterminals
                .iter()
                .any(|it| it.dfa.states.len() > tuning::STATES_PER_NONTERMINAL)
    }

    /// Whether a made-up sentence has added little to an `earlier` hypothesis, or the examples are
    /// too few to say what is common.
    pub fn is_modest_beside(&self, earlier: &Self) -> bool {
        !self.corpus.is_ample
            || self.nonterminals.len() <= earlier.nonterminals.len()
                && self.states() <= earlier.states() + tuning::STATES_PER_GUESS
    }

    pub fn is_bracket(&self, token: TokenId) -> bool {
        self.corpus.brackets.depth(&[Symbol::Token(token)]) != 0
    }

    fn ids(&self) -> impl Iterator<Item = RuleId> + use<> {
        (0..self.nonterminals.len()).map(RuleId)
    }

    fn input(&self, symbol: Symbol) -> Input {
        match symbol {
            Symbol::Token(id) | Symbol::Echo(id) => Input::Lexeme(self.lexicon[id].readings),
            Symbol::Call(id) => Input::Call(id),
        }
    }

    fn parse(&self, id: RuleId, symbols: &[Symbol]) -> Chart<'_> {
        self.parser.parse(id, symbols.iter().map(|&it| self.input(it)))
    }

    fn derives(&self, id: RuleId, symbols: &[Symbol]) -> bool {
        self.parse(id, symbols).accepts()
    }

    /// The same, with no soft keyword taken for a name.
    fn derives_as_written(&self, id: RuleId, symbols: &[Symbol]) -> bool {
        let chart = self.parse(id, symbols);
        let is_same =
            |(&taken, &written): (&Symbol, &Symbol)| taken == written || !self.is_keyword(written);
        chart.accepts() && (!self.has_cores() || chart.taken.iter().zip(symbols).all(is_same))
    }

    /// Makes the parser follow the automata.
    fn recompile(&mut self) {
        self.parser = Rc::new(Parser::new(self.nonterminals.iter().map(|it| &it.dfa)));
        self.queries.set_size(self.lexicon.tokens.len(), self.states());
    }

    /// Makes the hypothesis accept a sentence that the oracle accepts, for instance as `text`.
    fn learn(&mut self, sentence: Phrase, text: String) -> Asked {
        log::debug!("counterexample {}", self.show(&sentence));
        self.corpus.note(&sentence);
        self.explain(&sentence)?;
        self.counterexamples.insert(self.with_restrictions(sentence)?, text);
        Ok(())
    }

    /// Learns again the counterexamples that were lost when states were split.
    pub fn review(&mut self) -> Asked {
        for counterexample in self.counterexamples_shortest_first() {
            self.explain(&counterexample)?;
        }
        self.settle()?;
        self.add_substitutes()
    }

    fn counterexamples_shortest_first(&self) -> Vec<Phrase> {
        let mut counterexamples = Vec::from_iter(self.counterexamples.keys().cloned());
        counterexamples.sort_by_key(Vec::len);
        counterexamples
    }

    /// Builds the automata again for as long as that brings new nonterminals.
    fn settle(&mut self) -> Asked {
        while std::mem::take(&mut self.is_stale) && !self.is_outgrown() {
            // A stop must not leave the automata half built.
            let mut replayed = self.clone();
            replayed.replay()?;
            *self = replayed;
            if !self.is_stale {
                self.forbid_overlapping_calls();
            }
            log::debug!(
                "replayed {} counterexamples: {} states",
                self.counterexamples.len(),
                self.states()
            );
        }
        Ok(())
    }

    fn replay(&mut self) -> Asked {
        self.flat_calls.clear();
        self.nonterminals
            .iter_mut()
            .filter(|it| it.restricted.is_none())
            .for_each(|it| it.dfa.clear());
        self.recompile();
        let counterexamples = self.counterexamples_shortest_first();
        let upsetting = self.queries.position(self, &counterexamples, |it, counterexample| {
            it.queries.poll()?;
            it.explain(counterexample)?;
            Ok(it.is_stale && !it.is_outgrown())
        })?;
        if upsetting.is_some() {
            return Ok(());
        }
        self.teach_joined_items()
    }
}

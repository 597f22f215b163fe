//! Looks for sentences that no example shows. Likelier guesses come first, and a guess is asked
//! about only if the hypothesis rejects it.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::RuleId;

use super::{START, Structure};
use crate::dfa::Dfa;
use crate::hypothesis::Symbol;
use crate::query::{Asked, Search};
use crate::{Purpose, tuning};

type Form = Vec<Symbol>;
/// For each part, those that may take its place.
type Exchanges = BTreeMap<Form, BTreeSet<Form>>;

/// A kind of guess.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Guess {
    /// A type gives way to a wider one.
    Wider,
    /// A call gives way to a wider nonterminal, for one caller of the rule that it is in.
    Caller,
    /// What may follow two symbols in one place may follow them in another.
    Graft,
    /// A state goes on as one does that is near it or has a symbol in common with it. That leaves
    /// a part out, repeats it, or allows it at a similar place.
    Neighbour,
    /// A part gives way to one that can replace it elsewhere.
    Exchange,
    /// A state goes on in more ways after one of the edges into it than after the others.
    Hidden,
    /// A state goes on as any other does.
    Stranger,
    /// Any symbol is inserted or takes the place of another.
    Symbol,
}

impl Guess {
    pub const ALL: [Guess; 8] = [
        Guess::Wider,
        Guess::Caller,
        Guess::Graft,
        Guess::Neighbour,
        Guess::Exchange,
        Guess::Hidden,
        Guess::Stranger,
        Guess::Symbol,
    ];
}

impl Structure<'_, '_> {
    /// Tries guesses of one kind until there have been `deadline` queries in all.
    /// Returns whether one was right.
    pub fn probe(&mut self, guess: Guess, deadline: usize) -> Asked<bool> {
        let _charge = self.queries.charge(Purpose::Probing);
        self.add_fellows()?;
        let exchanges = match guess {
            Guess::Exchange => {
                self.with_witnesses(self.exchanges(segments), tuning::FEWEST_WITNESSES)
            }
            Guess::Hidden => {
                self.with_witnesses(self.exchanges(longer_segments), tuning::WITNESSES)
            }
            Guess::Wider => self.wider_types(),
            Guess::Graft => self.grafts(),
            _ => BTreeMap::new(),
        };
        let mut guesses = Vec::new();
        for id in self.live() {
            let dfa = &self[id].dfa;
            let forms = match guess {
                Guess::Neighbour | Guess::Stranger => {
                    self.crossings(dfa, guess == Guess::Neighbour)
                }
                Guess::Caller => self.wider_calls(id)?,
                Guess::Exchange if self[id].is_bag => self.edits(dfa, true),
                Guess::Wider | Guess::Graft | Guess::Exchange => exchanged(dfa, &exchanges),
                Guess::Hidden if self[id].is_bag => Vec::new(),
                Guess::Hidden => [self.hidden(dfa), exchanged(dfa, &exchanges)].concat(),
                Guess::Symbol => self.edits(dfa, self[id].is_bag),
            };
            let forms = forms.into_iter().filter(|it| !it.is_empty() && !dfa.accepts(it));
            guesses.extend(forms.map(|it| (it.len(), id, self.fill(&it))));
        }
        guesses.sort();
        guesses.dedup();

        let mut is_found = false;
        for batch in guesses.chunks(tuning::BATCH) {
            if self.queries.count() >= deadline || self.is_outgrown() {
                break;
            }
            self.queries.poll()?;
            let open = batch.iter().filter_map(|(_, id, phrase)| {
                let sentence = self[*id].contexts[0].with(phrase);
                let text =
                    self.text(&sentence).filter(|it| self.queries.known(it) != Some(false))?;
                (!self.derives(START, &sentence) && !self.oddities.contains(&sentence))
                    .then_some((sentence, text))
            });
            let open = Vec::from_iter(open);
            self.queries.prefetch(&Vec::from_iter(open.iter().map(|it| &it.1)))?;
            for (sentence, text) in open {
                if self.is_valid(&sentence)?
                    && !self.derives(START, &sentence)
                    && self.learn_guess(sentence, text)?
                {
                    self.queries.found(Purpose::Probing);
                    is_found = true;
                }
            }
        }
        log::debug!("PROBED {guess:?}: {} guesses, {is_found}", guesses.len());
        Ok(is_found)
    }

    /// For each nonterminal that `id` calls, the forms before and after one such call.
    fn calls(&self, id: RuleId) -> BTreeMap<RuleId, [&[Symbol]; 2]> {
        let states = &self[id].dfa.states;
        let edges =
            states.iter().rev().flat_map(|from| from.edges.iter().map(move |it| (from, it)));
        let calls = edges.filter_map(|(from, (&symbol, &to))| {
            Some((self.callee(symbol)?, [&from.access[..], &states[to].ending[..]]))
        });
        calls.collect()
    }

    /// Forms of `id` with what a callee, or a callee of that, lacks of a wider nonterminal. A list
    /// of constants may have passed for one that takes variables at any depth.
    fn wider_calls(&self, id: RuleId) -> Asked<Vec<Form>> {
        let mut forms = Vec::new();
        for (outer, [left, right]) in self.calls(id) {
            for (inner, [before, after]) in
                self.calls(outer).into_iter().chain([(outer, [&[][..]; 2])])
            {
                let others = self.widest_first.iter().filter(|&&it| !self[it].is_bag);
                for &wider in others.filter_ok(|&&it| self.includes(it, inner))? {
                    let odd =
                        self[wider].witnesses.iter().find_ok(|it| Ok(!self.holds(inner, it)?))?;
                    forms.extend(odd.map(|it| [left, before, it, after, right].concat()));
                }
            }
        }
        Ok(forms)
    }

    /// Forms that reach one state and go on from another at the same depth.
    fn crossings(&self, dfa: &Dfa<Symbol>, are_related: bool) -> Vec<Form> {
        let depths =
            Vec::from_iter(dfa.states.iter().map(|it| self.corpus.brackets.depth(&it.access)));
        let near = Vec::from_iter((0..dfa.states.len()).map(|it| {
            segments(dfa, it).into_iter().filter_map(|it| it.0).collect::<BTreeSet<_>>()
        }));
        let mut forms = Vec::new();
        for (from, state) in dfa.states.iter().enumerate() {
            // The start does not accept, but a list that leads back to it may end there.
            let ways = state
                .sources
                .iter()
                .map(|&(source, it)| [&dfa.states[source].access[..], &[it]].concat());
            forms.extend(
                ways.take(if from == 0 { tuning::SYMBOLS_PER_EDGE } else { 1 })
                    .filter(|_| depths[from] == 0),
            );
            for (to, other) in dfa
                .states
                .iter()
                .enumerate()
                .filter(|it| it.0 != from && depths[it.0] == depths[from])
            {
                let is_alike = state.edges.keys().any(|it| other.edges.contains_key(it))
                    || state.sources.iter().any(|a| other.sources.iter().any(|b| a.1 == b.1))
                    || state.accepting && other.accepting;
                let is_related = is_alike || near[from].contains(&to) || near[to].contains(&from);
                if is_related == are_related {
                    let endings = dfa
                        .endings(to)
                        .into_iter()
                        .filter(|it| is_related || it.first() == other.ending.first());
                    forms.extend(endings.map(|it| [&state.access[..], &it].concat()));
                }
            }
        }
        forms
    }

    /// Forms that take an edge and go on as from a state near its source: `a b` beside `a | b`.
    fn hidden(&self, dfa: &Dfa<Symbol>) -> Vec<Form> {
        let depth = |state: usize| self.corpus.brackets.depth(&dfa.states[state].access);
        let mut forms = Vec::new();
        for (target, state) in dfa.states.iter().enumerate() {
            let parts = segments(dfa, target);
            for (to, first) in parts.iter().filter(|_| parts.len() <= tuning::PARTS_COMBINED) {
                let ending = to.map_or(&[][..], |it| &dfa.states[it].ending);
                let seconds = parts.iter().filter(|it| it.0 == *to && it.1[0] != first[0]);
                forms.extend(seconds.map(|it| [&state.access[..], first, &it.1, ending].concat()));
            }
            forms.extend(self.after_alternatives(dfa, target, &longer_segments(dfa, target)));
            let mut sources = BTreeSet::from_iter(state.sources.iter().map(|it| it.0));
            let before = Vec::from_iter(
                sources.iter().flat_map(|&it| &dfa.states[it].sources).map(|it| it.0),
            );
            sources.extend(
                before
                    .iter()
                    .flat_map(|&it| &dfa.states[it].sources)
                    .map(|it| it.0)
                    .chain(before.iter().copied()),
            );
            let near = Vec::from_iter(
                sources.iter().flat_map(|&it| dfa.states[it].edges.values().copied().chain([it])),
            );
            let near =
                BTreeSet::from_iter(near.into_iter().filter(|&it| depth(it) == depth(target)));
            let groups = near.into_iter().flat_map(|it| dfa.groups(it));
            let endings = BTreeSet::from_iter(groups.flat_map(|(to, symbols)| {
                symbols
                    .into_iter()
                    .take(tuning::SYMBOLS_PER_EDGE)
                    .map(move |it| dfa.ending_via(it, to))
            }));
            for source in BTreeSet::from_iter(state.sources.iter().map(|it| it.0)) {
                let symbols =
                    state.sources.iter().filter(|it| it.0 == source).take(tuning::SYMBOLS_PER_EDGE);
                for &(_, symbol) in symbols {
                    forms.extend(
                        endings
                            .iter()
                            .map(|it| [&dfa.states[source].access[..], &[symbol], it].concat()),
                    );
                }
            }
        }
        forms
    }

    /// Forms that go on after one of the `parts` of a state as they do after, or with, another.
    fn after_alternatives(&self, dfa: &Dfa<Symbol>, from: usize, parts: &[Segment]) -> Vec<Form> {
        let (access, groups, mut forms) =
            (&dfa.states[from].access[..], dfa.groups(from), Vec::new());
        let is_whole = |part: &Form| part.len() > 1 && self.corpus.brackets.depth(part) == 0;
        for (to, part) in
            parts.iter().filter(|it| is_whole(&it.1)).filter_map(|it| Some((it.0?, &it.1)))
        {
            // Two clauses that look alike may both stand: `deny x unless y`.
            let leaders =
                groups.values().find(|it| it[0] == part[0] && it.len() <= tuning::SYMBOLS_PER_EDGE);
            let clauses = Vec::from_iter(
                leaders.into_iter().flatten().map(|&it| [&[it], &part[1..]].concat()),
            );
            for (a, b) in clauses
                .iter()
                .flat_map(|a| clauses.iter().map(move |b| (a, b)))
                .filter(|it| it.0 != it.1)
            {
                forms.push([access, a, b, &dfa.states[to].ending].concat());
            }
            // A bracket may have been merged with its like elsewhere, where less follows.
            let is_bracket =
                |it: &Form| self.corpus.brackets.nesting(it).closer(0) == Some(it.len() - 1);
            let others = parts.iter().filter(|it| it.1.len() == 1 || is_bracket(&it.1));
            let onward = others
                .filter_map(|it| it.0)
                .filter(|&it| is_bracket(part) && dfa.states[it].ending == dfa.states[to].ending)
                .flat_map(|it| &dfa.states[it].edges);
            let lacking = onward.filter(|it| !dfa.states[to].edges.contains_key(it.0));
            forms.extend(
                lacking.map(|(&it, &next)| [access, part, &dfa.ending_via(it, next)].concat()),
            );
        }
        forms
    }

    /// For each short part, those that lead between the same two states somewhere.
    fn exchanges(&self, segments: fn(&Dfa<Symbol>, usize) -> Vec<Segment>) -> Exchanges {
        let mut exchanges: Exchanges = BTreeMap::new();
        for dfa in self.live().into_iter().filter(|&id| !self[id].is_bag).map(|id| &self[id].dfa) {
            for from in 0..dfa.states.len() {
                for symbols in dfa.groups(from).into_values() {
                    for &old in &symbols {
                        exchanges
                            .entry(vec![old])
                            .or_default()
                            .extend(symbols.iter().map(|&it| vec![it]));
                    }
                }
                let mut parallel: BTreeMap<Option<usize>, BTreeSet<Form>> = BTreeMap::new();
                for (to, part) in segments(dfa, from) {
                    parallel.entry(to).or_default().insert(part);
                }
                for parts in parallel.values() {
                    for old in parts {
                        // Parts that start or end alike have a shorter exchange, unless one is optional.
                        let is_least = |new: &&Form| {
                            old.len() == 1
                                || new.len() == 1
                                || new[0] != old[0] && new.last() != old.last()
                        };
                        exchanges
                            .entry(old.clone())
                            .or_default()
                            .extend(parts.iter().filter(is_least).cloned());
                    }
                }
            }
        }
        exchanges
    }

    /// For each two symbols in a row, the same with a balanced part that follows them somewhere and
    /// may be left out there.
    fn grafts(&self) -> Exchanges {
        let mut grafts = Exchanges::new();
        for dfa in self.live().into_iter().filter(|&id| !self[id].is_bag).map(|id| &self[id].dfa) {
            for (at, state) in dfa.states.iter().enumerate() {
                let is_optional = |(to, part): &Segment| {
                    let rest = to.filter(|_| self.corpus.brackets.depth(part) == 0);
                    rest.is_some_and(|to| {
                        dfa.accepts(&[&state.access[..], &dfa.states[to].ending].concat())
                    })
                };
                let mut firsts = BTreeSet::new();
                let parts = segments(dfa, at)
                    .into_iter()
                    .filter(|it| is_optional(it) && firsts.insert(it.1[0]));
                let parts = Vec::from_iter(parts.take(tuning::SYMBOLS_PER_EDGE));
                for &(source, last) in &state.sources {
                    // An empty bracket may hold what another does. Few examples may not show that
                    // `do end` is one.
                    let openers = dfa.states[source].sources.iter().map(|it| it.1);
                    let is_empty = |&it: &Symbol| {
                        let is_unfilled = !self.corpus.is_ample
                            && self.is_spaced_literal(it)
                            && self.is_spaced_literal(last);
                        (is_unfilled || self.corpus.brackets.depth(&[it]) > 0)
                            && self.corpus.brackets.depth(&[it, last]) == 0
                    };
                    for opener in
                        openers.filter(|it| is_empty(it) && dfa.states[source].edges.len() == 1)
                    {
                        let insides = self
                            .widest_first
                            .iter()
                            .map(|&it| [&[opener], &self[it].decisive[0][..], &[last]].concat());
                        grafts.entry(vec![opener, last]).or_default().extend(insides);
                    }
                    for pair in dfa.states[source].sources.iter().map(|it| [it.1, last]) {
                        let longer = parts.iter().map(|it| [&pair[..], &it.1].concat());
                        grafts.entry(pair.to_vec()).or_default().extend(longer);
                    }
                }
            }
        }
        grafts
    }

    fn is_spaced_literal(&self, symbol: Symbol) -> bool {
        matches!(symbol, Symbol::Token(id) if self.lexicon[id].is_literal() && self.lexicon[id].separator == " ")
    }

    fn wider_types(&self) -> Exchanges {
        let types = self.lexicon.ids().filter(|&id| !self.lexicon[id].is_literal());
        let wider = |id| {
            let keywords =
                self.lexicon.ids().filter(move |&it| self.lexicon[it].may_name == Some(id));
            self.lexicon[id]
                .readings
                .iter()
                .skip(1)
                .chain(keywords)
                .map(|it| vec![Symbol::Token(it)])
                .collect()
        };
        types.map(|id| (vec![Symbol::Token(id)], wider(id))).collect()
    }

    /// Adds `count` witnesses of each nonterminal as exchanges for those of one token, so that a call
    /// is tried where one of its plainest phrases stands.
    fn with_witnesses(&self, mut exchanges: Exchanges, count: usize) -> Exchanges {
        for id in self.live().into_iter().filter(|&id| !self[id].is_bag) {
            let witnesses = &self[id].witnesses;
            for witness in witnesses.iter().filter(|it| it.len() == 1) {
                exchanges
                    .entry(witness.clone())
                    .or_default()
                    .extend(witnesses.iter().take(count).cloned());
            }
        }
        exchanges
    }

    /// Whether a keyword is known only from being refused as a name.
    fn is_unused(&self, symbol: Symbol) -> bool {
        let is_word = matches!(symbol, Symbol::Token(id) if self.lexicon[id].matcher.literal().is_none_or(|it| it.contains(char::is_alphabetic)));
        is_word && !self.lessons.keys().any(|it| it.contains(&symbol))
    }

    /// Forms with one symbol inserted or replaced. Of symbols that always stand together one is tried.
    fn edits(&self, dfa: &Dfa<Symbol>, is_bag: bool) -> Vec<Form> {
        let mut places: BTreeMap<Symbol, Vec<(RuleId, usize, usize)>> = BTreeMap::new();
        for id in self.live().into_iter().filter(|&id| !self[id].is_bag) {
            for (from, state) in self[id].dfa.states.iter().enumerate() {
                state
                    .edges
                    .iter()
                    .for_each(|(&it, &to)| places.entry(it).or_default().push((id, from, to)));
            }
        }
        let tokens = self
            .lexicon
            .ids()
            .filter(|&id| self.lexicon[id].role() != ostend_grammar::Role::Trivia);
        let mut seen = BTreeSet::new();
        let symbols = tokens.map(Symbol::Token).filter(|&it| {
            is_bag
                || self.corpus.brackets.depth(&[it]) == 0
                    && places.get(&it).is_some_and(|places| seen.insert(places))
                || self.is_unused(it)
        });
        let symbols = Vec::from_iter(symbols);
        let mut forms = Vec::new();
        // An `else` may follow only one of the forms that end in a state.
        for &symbol in symbols.iter().filter(|&&it| !is_bag && self.is_unused(it)) {
            let words = dfa.words().iter().take(tuning::WITNESSES);
            forms.extend(words.map(|it| [it, &[symbol][..], &dfa.states[0].ending].concat()));
        }
        for (at, state) in dfa.states.iter().enumerate() {
            let targets = dfa.groups(at).into_keys().take(tuning::ENDINGS_PER_EDIT).chain([at]);
            for ending in targets.map(|it| &dfa.states[it].ending) {
                let new = symbols.iter().filter(|it| !state.edges.contains_key(it));
                forms.extend(new.map(|&it| [&state.access[..], &[it], ending].concat()));
            }
        }
        forms
    }
}

/// A path, with where it leads; `None` is the end of the phrase.
pub(super) type Segment = (Option<usize>, Form);

/// Short paths from a state that go on by the shortest way after their first symbol.
pub(super) fn segments(dfa: &Dfa<Symbol>, from: usize) -> Vec<Segment> {
    let firsts = dfa.groups(from).into_iter();
    firsts.flat_map(|(at, symbols)| onward(dfa, vec![symbols[0]], at)).collect()
}

/// As [`segments`], with those that do so after their second symbol.
fn longer_segments(dfa: &Dfa<Symbol>, from: usize) -> Vec<Segment> {
    let mut found = segments(dfa, from);
    for (middle, firsts) in dfa.groups(from) {
        for (at, seconds) in dfa.groups(middle).into_iter().take(tuning::SYMBOLS_PER_EDGE) {
            found.extend(onward(dfa, vec![firsts[0], seconds[0]], at));
        }
    }
    found
}

/// A part that has led to the state `at`, with more and more of its shortest ending.
fn onward(dfa: &Dfa<Symbol>, mut part: Form, mut at: usize) -> Vec<Segment> {
    let (mut segments, mut rest) = (Vec::new(), dfa.states[at].ending.iter());
    while part.len() <= tuning::LONGEST_EXCHANGE {
        segments.push((Some(at), part.clone()));
        segments.extend(dfa.states[at].accepting.then(|| (None, part.clone())));
        let edge = rest.next().and_then(|it| dfa.states[at].edges.get_key_value(it));
        let Some((&symbol, &next)) = edge else { break };
        part.push(symbol);
        at = next;
    }
    segments
}

/// The forms in which a part of a path through `dfa` has given way to another.
fn exchanged(dfa: &Dfa<Symbol>, exchanges: &Exchanges) -> Vec<Form> {
    let mut forms = Vec::new();
    for state in &dfa.states {
        for (old, news) in exchanges.iter().filter(|it| state.edges.contains_key(&it.0[0])) {
            let Some(after) = dfa.state_after(&[&state.access[..], old].concat()) else { continue };
            forms.extend(news.iter().map(|new| [&state.access[..], new, &after.ending].concat()));
        }
    }
    forms
}

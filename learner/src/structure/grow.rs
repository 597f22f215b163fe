//! Adding moves and states.

use std::cmp::Reverse;

use super::hypothesis::{Branch, Context, Label, Link, Node, Test};
use super::{Kind, Learner, Word};
use crate::network::{Place, Symbol};

/// Completions are only locally shortest, so those of equal states may differ by this much.
const COMPLETION_SLACK: usize = 2;

/// A branch with more links than this takes any character, more or less.
const LARGE_CLASS: usize = 40;

/// With this many letters, a branch is believed to be a class.
const SETTLED_CLASS: usize = 4;

/// A split tests no more than this many of the links into its state.
const MANY_LINKS: usize = 200;

impl Learner<'_> {
    /// Adds a move on the first symbol of `rest`, if some prefix of `rest` ends the state's module.
    /// `context` makes a sentence of the module's phrases.
    pub(super) fn extend(&mut self, place: Place, rest: &[Symbol], context: &Context) -> bool {
        let Some(&symbol) = rest.first() else { return false };
        if self.hypothesis.network[place].moves.contains_key(&symbol)
            || !self.may_read(place, symbol)
        {
            return false;
        }
        // What a module that is called here can learn, it should: every other caller gains too.
        for callee in self.hypothesis.callees(place) {
            let tail = &self.hypothesis[place].links[&Label::Call(callee)].rest;
            let inner = context.narrowed(&self.hypothesis[place].access, tail);
            if self.extend(Place::entry(callee), rest, &inner) {
                return true;
            }
        }
        let access = self.hypothesis[place].access.clone();
        let completes = |way: &[Symbol]| {
            self.completes(place, &[way])
                && !self.escapes(place.module, &[&access, way])
                && self.language.admits(&context.around(&[&access, way]))
        };
        // The context's own ending is the likeliest place for the module to end.
        let likely = rest.strip_suffix(&context.after[..]).filter(|way| !way.is_empty());
        let mut ways = likely.into_iter().chain((1..=rest.len()).map(|length| &rest[..length]));
        let Some(way) = ways.find(|way| completes(way)) else { return false };
        let way = way.to_vec();
        self.add_lesson(context.around(&[&access, &way]));
        self.offer_completion(place, &way);
        if place.is_entry() {
            self.add_opener(place.module, &way);
        }
        if !self.call(place, &way) {
            self.link(place, Label::Shift(symbol), vec![symbol], way[1..].to_vec());
        }
        true
    }

    /// Adds a move on `symbol` if that only puts one more member into a class, with a completion no
    /// longer than `longest`. That is most
    /// moves of a language over characters, and needs no thought of callees or of shrinking.
    pub(super) fn join_class(
        &mut self,
        place: Place,
        symbol: Symbol,
        longest: usize,
        context: &Context,
    ) -> bool {
        let kind = self.language.kind(symbol);
        let is_class = |branch: &Branch| {
            let has_kin = branch.phrases.iter().any(|phrase| self.language.kind(phrase[0]) == kind);
            self.hypothesis[branch.target].after.is_none()
                && (has_kin && kind != Kind::Mark || branch.phrases.len() > LARGE_CLASS)
        };
        let class = self
            .hypothesis
            .branches(place)
            .into_iter()
            .filter(is_class)
            .max_by_key(|branch| branch.phrases.len());
        let Some(Branch { phrases, target }) = class.filter(|_| self.may_read(place, symbol))
        else {
            return false;
        };
        let kin = phrases.iter().filter(|phrase| self.language.kind(phrase[0]) == kind).count();
        let is_settled = kind.is_rare()
            || kind.is_letter() && (kin >= SETTLED_CLASS || phrases.len() > LARGE_CLASS / 2);
        let rest = self.hypothesis[target].completion.clone();
        let way = &[&[symbol], &rest[..]].concat();
        let sentence = context.around(&[&self.hypothesis[place].access, way]);
        let fits = || {
            if is_settled {
                self.language.accepts(&sentence)
            } else {
                self.completes(place, &[way])
            }
        };
        if way.len() > longest || !fits() || !self.language.admits(&sentence) {
            return false;
        }
        self.add_lesson(sentence);
        if place.is_entry() {
            self.add_opener(place.module, way);
        }
        // Later members are rarely special, and the search will test each of them once.
        if is_settled
            && self.hypothesis[target].tests.iter().all(|test| test.culprit != Some(symbol))
        {
            self.hypothesis.set_link(
                place,
                Label::Shift(symbol),
                Link { phrase: vec![symbol], rest, target: target.state },
            );
        } else {
            self.link(place, Label::Shift(symbol), vec![symbol], rest);
        }
        true
    }

    /// The symbol followed by the completion of the state or of one of its main targets. Most moves
    /// are like that, and then there is nothing to shrink.
    pub(super) fn rejoining_ways(
        &self,
        place: Place,
        symbol: Symbol,
    ) -> impl Iterator<Item = Word> {
        let targets =
            self.hypothesis.branches(place).into_iter().take(3).map(|branch| branch.target);
        let mut completions: Vec<&Word> =
            targets.chain([place]).map(|known| &self.hypothesis[known].completion).collect();
        completions.sort_by_key(|completion| completion.len());
        let own = Some(self.hypothesis[place].completion.clone())
            .filter(|own| own.first() == Some(&symbol));
        own.into_iter().chain(
            completions.into_iter().map(move |completion| [&[symbol], &completion[..]].concat()),
        )
    }

    /// Points a link to the first state that passes for its target, or to a new one.
    pub(super) fn link(&mut self, from: Place, label: Label, phrase: Word, rest: Word) -> Place {
        let access = [&self.hypothesis[from].access[..], &phrase].concat();
        let accepting = self.is_phrase(from.module, &[&access]);
        let candidates = self.likely_targets(from, label, &access, &rest);
        let known = candidates.into_iter().find(|&target| {
            let node = &self.hypothesis[target];
            let verdict = |suffix: &[Symbol]| self.is_phrase(from.module, &[&access, suffix]);
            node.access == access
                || self.hypothesis.network[target].accepting == accepting
                    && verdict(&node.completion)
                    && node.tests_for(&phrase).all(|test| verdict(&test.suffix) == test.accepted)
                    && self.completes(target, &[&rest])
        });
        let target = known.unwrap_or_else(|| {
            let completion = if accepting { Word::new() } else { rest.clone() };
            let (after, parent) = (label.callee(), Some(from.state));
            let node = Node { access, completion, after, parent, ..Node::default() };
            let target = self.hypothesis.add_state(from.module, accepting, node);
            self.unpumped.push(target);
            target
        });
        self.offer_completion(target, &rest);
        self.hypothesis.set_link(from, label, Link { phrase, rest, target: target.state });
        target
    }

    /// The states that a link might lead to, likeliest first.
    fn likely_targets(
        &self,
        from: Place,
        label: Label,
        access: &[Symbol],
        rest: &[Symbol],
    ) -> Vec<Place> {
        let (hypothesis, network) = (&self.hypothesis, &self.hypothesis.network);
        let mut siblings = vec![0_usize; network.modules[from.module.0].states.len()];
        hypothesis[from].links.values().for_each(|link| siblings[link.target.0] += 1);
        let mut elsewhere = vec![false; siblings.len()];
        for link in
            hypothesis.places(from.module).filter_map(|place| hypothesis[place].links.get(&label))
        {
            elsewhere[link.target.0] = true;
        }
        let plausible = |&place: &Place| {
            let node = &hypothesis[place];
            // What calls a module, or reads a token, can tell its start from having come round again.
            (!place.is_entry() || place == Place::START && self.limits.modules > 0)
                && node.after == label.callee()
                && node.completion.len() <= rest.len() + COMPLETION_SLACK
                && (self.may_join(access, &node.completion)
                    || rest.first().is_some_and(|next| network[place].moves.contains_key(next)))
        };
        let mut targets: Vec<Place> = hypothesis.places(from.module).filter(plausible).collect();
        targets.sort_by_key(|&place| {
            let (node, state) = (&hypothesis[place], place.state.0);
            (
                node.completion != rest,
                Reverse(siblings[state]),
                !elsewhere[state],
                Reverse(node.tests.len()),
            )
        });
        targets
    }

    /// Keeps `way` as the state's completion if it is the shortest yet.
    fn offer_completion(&mut self, place: Place, way: &[Symbol]) {
        let accepting = self.hypothesis.network[place].accepting;
        let completion = &mut self.hypothesis[place].completion;
        if !accepting && (completion.is_empty() || way.len() < completion.len()) {
            *completion = way.to_vec();
        }
    }

    /// Gives the state a test that `other` fails, if some prefix of `rest` is one, and finds new
    /// targets for the links that fail it.
    pub(super) fn split(
        &mut self,
        place: Place,
        other: &[Symbol],
        rest: &[Symbol],
        context: &Context,
    ) -> bool {
        let access = self.hypothesis[place].access.clone();
        let differs = |test: &[Symbol]| {
            self.completes(place, &[test]) != self.is_phrase(place.module, &[other, test])
        };
        let likely = rest.strip_suffix(&context.after[..]);
        let mut tests = likely.into_iter().chain((0..=rest.len()).map(|length| &rest[..length]));
        let Some(test) = tests.find(|test| differs(test)) else { return false };
        let test = test.to_vec();
        let expected = self.completes(place, &[&test]);
        let culprit = other.last().copied();
        self.hypothesis[place].tests.push(Test {
            suffix: test.clone(),
            accepted: expected,
            culprit,
        });
        for twin in culprit.into_iter().flat_map(|culprit| self.language.twins(culprit)).take(2) {
            self.hypothesis[place].tests.push(Test {
                suffix: test.clone(),
                accepted: expected,
                culprit: Some(twin),
            });
        }
        self.add_lesson(context.around(&[&access, &test]));
        self.add_lesson(context.around(&[other, &test]));

        let mut incoming = Vec::new();
        for from in self.hypothesis.places(place.module) {
            let links =
                self.hypothesis[from].links.iter().filter(|(_, link)| link.target == place.state);
            incoming.extend(links.map(|(&label, link)| (from, label, link.clone())));
        }
        // Of very many links, only those like the culprit are likely to share its fault.
        if incoming.len() > MANY_LINKS {
            let prefix = |from: &Place| &self.hypothesis[*from].access[..];
            let is_culprit =
                |from: &Place, link: &Link| other.strip_prefix(prefix(from)) == Some(&link.phrase);
            incoming.retain(|(from, _, link)| {
                is_culprit(from, link)
                    || other.starts_with(prefix(from)) && other.len() == prefix(from).len() + 1
            });
        }
        incoming
            .sort_by_key(|(from, _, link)| self.hypothesis[*from].access.len() + link.phrase.len());
        let own = &self.definitions[place.module.0].contexts[0];
        let question = |(from, _, link): &(Place, Label, Link)| {
            own.around(&[&self.hypothesis[*from].access, &link.phrase, &test])
        };
        self.language.prefetch(&incoming.iter().map(question).collect::<Vec<_>>());
        for (from, label, link) in incoming {
            if self.completes(from, &[&link.phrase, &test]) == expected {
                continue;
            }
            let failed = Test {
                suffix: test.clone(),
                accepted: expected,
                culprit: link.phrase.last().copied(),
            };
            if self.hypothesis[place].tests_for(&link.phrase).all(|known| known.suffix != test) {
                self.hypothesis[place].tests.push(failed);
            }
            let sentence =
                context.around(&[&self.hypothesis[from].access, &link.phrase, &link.rest]);
            self.unfinished.push(sentence);
            let target = self.link(from, label, link.phrase, link.rest);
            let result = Test {
                suffix: test.clone(),
                accepted: self.completes(target, &[&test]),
                culprit: access.last().copied(),
            };
            if !self.hypothesis[target].tests.contains(&result) {
                self.hypothesis[target].tests.push(result);
            }
        }
        true
    }
}

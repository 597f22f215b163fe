//! Where modules come from: nesting that no loop can explain.
//!
//! If a state's completion is longer than an ancestor's, what led from one to the other may have
//! opened something that the extra part closes. Repeating both together tests that.

use super::calls::Definition;
use super::hypothesis::Context;
use super::{Flow, Interrupt, Kind, Learner, Word};
use crate::network::{ModuleId, Place, Symbol};

/// Nesting is taken to be unlimited if it goes this deep.
pub(super) const TESTED_DEPTH: usize = 4;

/// How many links before a state an opener may begin.
const LONGEST_OPENER: usize = 32;

/// A longer completion lies deep in nesting that has been looked at nearer its start.
const LONGEST_COMPLETION: usize = 64;

/// The phrases `before openᵏ core closeᵏ after`.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Pump {
    before: Word,
    open: Word,
    core: Word,
    close: Word,
    after: Word,
}

impl Pump {
    fn inside(&self, opens: usize, closes: usize) -> Word {
        [&self.open.repeat(opens)[..], &self.core, &self.close.repeat(closes)].concat()
    }

    fn phrase(&self, opens: usize, closes: usize) -> Word {
        [&self.before[..], &self.inside(opens, closes), &self.after].concat()
    }

    /// The context of the core at a depth of nesting.
    fn context(&self, outer: &Context, depth: usize) -> Context {
        outer
            .narrowed(&self.before, &self.after)
            .narrowed(&self.open.repeat(depth), &self.close.repeat(depth))
    }

    /// The same phrases, with the opener cut as far left and the closer as far right as they can be.
    fn widened(mut self) -> Pump {
        while let Some(symbol) = self.before.pop_if(|symbol| Some(&*symbol) == self.open.last()) {
            self.open.rotate_right(1);
            self.core.insert(0, symbol);
        }
        while !self.after.is_empty() && self.after.first() == self.close.first() {
            self.close.rotate_left(1);
            self.core.push(self.after.remove(0));
        }
        self
    }

    /// The pump from depth one on, with the first `length` symbols of the closer in the core.
    fn closing_later(&self, length: usize) -> Pump {
        let (taken, left) = self.close.split_at(length);
        Pump {
            before: [&self.before[..], &self.open].concat(),
            open: self.open.clone(),
            core: [&self.core, taken].concat(),
            close: [left, taken].concat(),
            after: [left, &self.after].concat(),
        }
    }

    /// Whether this is a shorter pump taken many times. If no module has explained that one, none
    /// will explain this.
    fn is_multiple(&self) -> bool {
        let repeats = |word: &Word, times: usize| word[..word.len() / times].repeat(times) == *word;
        (TESTED_DEPTH..=self.close.len())
            .any(|times| repeats(&self.open, times) && repeats(&self.close, times))
    }

    /// What a reduction makes smaller, the most important first.
    fn size(&self) -> [usize; 3] {
        [self.open.len() + self.close.len(), self.before.len() + self.after.len(), self.core.len()]
    }

    /// Pumps with less around them, or with a span cut from one part.
    fn reductions(&self) -> impl Iterator<Item = Pump> + '_ {
        let trimmed = (0..=self.before.len()).flat_map(move |kept| {
            (0..=self.after.len()).rev().map(move |dropped| Pump {
                before: self.before[..kept].to_vec(),
                after: self.after[dropped..].to_vec(),
                ..self.clone()
            })
        });
        let parts: [fn(&mut Pump) -> &mut Word; 5] = [
            |p| &mut p.before,
            |p| &mut p.after,
            |p| &mut p.open,
            |p| &mut p.close,
            |p| &mut p.core,
        ];
        let cut = parts.into_iter().flat_map(move |part| {
            let length = part(&mut self.clone()).len();
            let spans = (0..length)
                .flat_map(move |start| (start + 1..=length).rev().map(move |end| start..end));
            spans.map(move |span| {
                let mut pump = self.clone();
                part(&mut pump).drain(span);
                pump
            })
        });
        // Part of the opener or closer may be an ordinary phrase that happened to repeat with it.
        let spans = |length: usize| {
            (0..length).flat_map(move |start| (start + 1..=length).map(move |end| (start, end)))
        };
        let inner_open = spans(self.open.len()).map(|(start, end)| Pump {
            before: [&self.before, &self.open[..start]].concat(),
            open: self.open[start..end].to_vec(),
            core: [&self.open[end..], &self.core].concat(),
            ..self.clone()
        });
        let inner_close = spans(self.close.len()).map(|(start, end)| Pump {
            core: [&self.core, &self.close[..start]].concat(),
            close: self.close[start..end].to_vec(),
            after: [&self.close[end..], &self.after].concat(),
            ..self.clone()
        });
        let innermost = (1..self.open.len()).rev().flat_map(move |start| {
            (1..self.close.len()).map(move |end| Pump {
                open: self.open[start..].to_vec(),
                close: self.close[..end].to_vec(),
                ..self.clone()
            })
        });
        // The cuts may move past symbols that differ from the brackets' own but do the same.
        let left = self.before.split_last().zip(self.open.split_last()).map(
            |((&taken, before), (&given, open))| Pump {
                before: before.to_vec(),
                open: [&[taken], open].concat(),
                core: [&[given], &self.core[..]].concat(),
                ..self.clone()
            },
        );
        let right = self.close.split_first().zip(self.after.split_first()).map(
            |((&given, close), (&taken, after))| Pump {
                core: [&self.core[..], &[given]].concat(),
                close: [close, &[taken]].concat(),
                after: after.to_vec(),
                ..self.clone()
            },
        );
        trimmed
            .chain(left)
            .chain(right)
            .chain(innermost)
            .chain(inner_open)
            .chain(inner_close)
            .chain(cut)
            .filter(move |pump| {
                pump.size() < self.size() && !pump.open.is_empty() && !pump.close.is_empty()
            })
    }
}

impl Learner<'_> {
    pub(super) fn pump_new_states(&mut self) -> Flow {
        while !self.unpumped.is_empty() {
            let place = self.unpumped.remove(0);
            self.pump(place)?;
        }
        Ok(())
    }

    /// Makes a module if the state lies inside nesting that the network does not explain.
    pub(super) fn pump(&mut self, place: Place) -> Flow {
        if self.definitions.iter().filter(|definition| definition.is_kept()).count()
            > self.limits.modules
            || self.definitions.len() > 3 * self.limits.modules
        {
            return Ok(());
        }
        for pump in self.suspected_pumps(place) {
            if self.language.is_halted() {
                return Err(Interrupt::GiveUp);
            }
            if pump.is_multiple()
                || self.explains(place.module, &pump)
                || !self.nests(place.module, &pump)
            {
                continue;
            }
            // A module that exists may explain it, once it has been shown.
            let Some(site) = self.hypothesis.call_sites().remove(&place.module) else { break };
            for depth in 0..=2 {
                self.settle(&site.around(&[&pump.phrase(depth, depth)]))?;
            }
            if !self.explains(place.module, &pump) {
                self.adopt(place.module, &pump)?;
            }
        }
        Ok(())
    }

    /// Ways to read the state's completions as a completion of an ancestor with a closer put in.
    fn suspected_pumps(&self, place: Place) -> Vec<Pump> {
        let (node, network) = (&self.hypothesis[place], &self.hypothesis.network);
        let passed = node.tests.iter().filter(|test| test.accepted).map(|test| &test.suffix);
        let mut pumps = Vec::new();
        let ways = std::iter::once(&node.completion).chain(passed);
        for way in ways.filter(|way| way.len() <= LONGEST_COMPLETION) {
            for ancestor in self.hypothesis.ancestors(place).take(LONGEST_OPENER) {
                let outer = &self.hypothesis[ancestor];
                let open = &node.access[outer.access.len()..];
                if !self.may_join(open, open) && !self.may_join(open, &outer.completion) {
                    continue;
                }
                for length in 1..=way.len().saturating_sub(outer.completion.len()) {
                    for start in 0..=way.len() - length {
                        let (core, close, after) =
                            (&way[..start], &way[start..start + length], &way[start + length..]);
                        let shallow = [core, after].concat();
                        if shallow == outer.completion || network.completes(ancestor, &shallow) {
                            let [before, open, core, close, after] =
                                [&outer.access, open, core, close, after].map(<[_]>::to_vec);
                            pumps.push(Pump { before, open, core, close, after });
                        }
                    }
                }
            }
        }
        pumps
    }

    fn explains(&self, module: ModuleId, pump: &Pump) -> bool {
        let depth = TESTED_DEPTH + 2;
        self.hypothesis.network.completes(Place::entry(module), &pump.phrase(depth, depth))
    }

    /// Whether opener and closer repeat together, and one of them must not outnumber the other.
    fn nests(&self, module: ModuleId, pump: &Pump) -> bool {
        let accepts = |opens, closes| self.is_phrase(module, &[&pump.phrase(opens, closes)]);
        // Several surpluses are tried, since a finite automaton can count modulo a small number.
        let surplus = || 2..=TESTED_DEPTH + 1;
        [2, 0, 1, 3, TESTED_DEPTH].into_iter().all(|depth| accepts(depth, depth))
            && (surplus().all(|closes| !accepts(1, closes))
                || surplus().all(|opens| !accepts(opens, 1)))
    }

    /// Makes the likeliest module for the pump that has not been tried.
    fn adopt(&mut self, module: ModuleId, pump: &Pump) -> Flow {
        let outer = self.definitions[module.0].contexts.clone();
        for pump in [self.reduce(module, pump), pump.clone().widened()] {
            if self.teach_opener(&outer[0], &pump) {
                return Err(Interrupt::Rebuild);
            }
            // What fits both outside and inside the brackets is the natural phrase. The inside is a
            // module too if it takes other things as well, or if the phrase alone has not helped. If
            // that has not either, some of the closer belongs to the phrase.
            let is_new = self.define(&outer, &pump);
            let meddles = self.definitions.iter().any(|known| known.meddles_with(&pump.close));
            let latest = if meddles { pump.close.len() } else { 0 };
            let mut inner = (0..=latest).map(|length| pump.closing_later(length));
            let needs_inner = !is_new || self.is_wider_inside(&outer[outer.len() - 1], &pump);
            if let Some(shared) = self.definitions.last_mut().filter(|_| is_new) {
                shared.optional = needs_inner;
            }
            if needs_inner && inner.any(|pump| self.define(&outer, &pump)) || is_new {
                return Err(Interrupt::Rebuild);
            }
        }
        Ok(())
    }

    /// Shows the pump's opener to a module that would explain it, but has not seen it start a phrase.
    fn teach_opener(&mut self, outer: &Context, pump: &Pump) -> bool {
        let (phrases, inside) =
            ([1, 2].map(|depth| pump.inside(depth, depth)), pump.context(outer, 1));
        let lacking = (1..self.definitions.len()).map(ModuleId).find(|&module| {
            self.definitions[module.0].is_kept()
                && !self.definitions[module.0].openers.contains_key(&pump.open[0])
                && phrases.iter().all(|phrase| self.is_phrase(module, &[phrase]))
                && self
                    .required_phrases(module)
                    .all(|phrase| self.language.accepts(&inside.around(&[phrase])))
        });
        lacking.inspect(|&module| self.add_opener(module, &phrases[0])).is_some()
    }

    /// Adds the module of what fits at the pump's first two depths, unless it is known.
    fn define(&mut self, host: &[Context], pump: &Pump) -> bool {
        // Each context of the host may forbid something, and the new module should obey both.
        let (outer, inner) = (&host[0], &host[host.len() - 1]);
        let contexts = vec![pump.context(outer, 0), pump.context(inner, 1)];
        if self.definitions.iter().any(|known| known.contexts == contexts) {
            return false;
        }
        let unclosed = contexts[0].narrowed(&pump.open, &[]);
        let mut phrases: Vec<Word> = (0..=2).map(|depth| pump.inside(depth, depth)).collect();
        let module = ModuleId(self.definitions.len());
        phrases.retain(|phrase| !phrase.is_empty());
        for context in &contexts {
            phrases.iter().for_each(|phrase| self.add_lesson(context.around(&[phrase])));
        }
        let unit = Some(pump.open[0]).filter(|&opener| self.language.opens_unit(opener));
        phrases.retain(|phrase| unit.is_none_or(|opener| phrase[0] == opener));
        self.definitions.push(Definition::new(contexts));
        self.definitions[module.0].unit = unit;
        phrases.iter().for_each(|phrase| self.add_opener(module, phrase));
        self.definitions[module.0].required = phrases;
        // The more is known of a module from the start, the less it is called where it does not fit.
        for symbol in self.plausible_phrases(&self.definitions[module.0].contexts[1]) {
            if self.is_phrase(module, &[&[symbol]]) {
                self.add_opener(module, &[symbol]);
            }
        }
        let is_needed = !self.language.accepts(&unclosed.around(&[&pump.core]));
        self.definitions[module.0].unclosed = is_needed.then_some(unclosed);
        true
    }

    /// The smallest pump within this one that no module explains. The less there is around a
    /// phrase, the more phrases fit.
    fn reduce(&self, module: ModuleId, pump: &Pump) -> Pump {
        let mut pump = pump.clone().widened();
        loop {
            let plausible = |pump: &Pump| {
                pump.phrase(2, 2)
                    .windows(2)
                    .filter(|pair| !self.may_join(&pair[..1], &pair[1..]))
                    .count()
                    <= 2
            };
            let smaller = pump.reductions().find(|pump| {
                plausible(pump) && !self.explains(module, pump) && self.nests(module, pump)
            });
            match smaller {
                Some(smaller) => pump = smaller.widened(),
                None => return pump,
            }
        }
    }

    /// Whether some symbol is a phrase inside the brackets but not outside them.
    fn is_wider_inside(&self, outer: &Context, pump: &Pump) -> bool {
        let (outside, inside) = (pump.context(outer, 0), pump.context(outer, 1));
        let fits =
            |context: &Context, parts: &[&[Symbol]]| self.language.accepts(&context.around(parts));
        self.plausible_phrases(&inside).into_iter().any(|symbol| {
            fits(&inside, &[&[symbol]])
                && !fits(&outside, &[&[symbol]])
                && !fits(&inside, &[&[symbol], &pump.core])
        })
    }

    /// The symbols that might by themselves fill the hole of a context.
    fn plausible_phrases(&self, context: &Context) -> Vec<Symbol> {
        let mut symbols = self.language.symbols();
        symbols.retain(|&symbol| {
            self.language.kind(symbol) == Kind::Mark
                || self.may_join(&context.before, &[symbol])
                || self.may_join(&[symbol], &context.after)
        });
        symbols
    }
}

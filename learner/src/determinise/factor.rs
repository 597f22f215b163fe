//! Left-factors: replaces a call that is in conflict by its body, by the subset construction.
//!
//! `"(" a ")" | "(" b ")"` would never end that way if `a` and `b` nest. There the two calls become
//! one of a new nonterminal `a | b`, which is factored in its turn and may call itself.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::RuleId;

use super::automata::{self, ENTRY, callee};
use super::conflicts::Conflict;
use super::inclusion::Inclusions;
use super::stacks::{Edges, Effort, Frame, Machine, Stacks, echoes};
use crate::hypothesis::{Hypothesis, Nonterminal, State, Symbol};
use crate::network::StateId;

/// The most states that mending one conflict may add, before equal ones are merged.
const MOST_NEW_STATES: usize = 150;
/// The most steps for one try at mending a conflict, so that a hopeless one leaves some for others.
const EFFORT_PER_TRY: usize = 100_000;
/// How often the conflicts of one nonterminal are pushed deeper where they cannot be mended.
const MOST_PUSHES: usize = 3;
/// The most calls that may be spelled out within each other.
const DEEPEST: usize = 8;
/// The most nonterminals that are made by uniting others.
const MOST_UNIONS: usize = 40;

/// A conflict that a mark would settle is mended if that adds at most this much to the grammar.
/// Spelling out the list in `exprs ("," NAME "=" expr)*` keeps `a, b = 1`, which a greedy list would
/// lose; but to tell Lua's `a = b (c).d = 1` from a call would copy expressions into statements.
pub const PRICE_OF_MARK: usize = 32;

/// The nonterminals that were made by uniting others, by those that they unite.
type Unions = BTreeMap<BTreeSet<RuleId>, RuleId>;

/// What factoring aims at.
#[derive(Clone, Copy)]
pub struct Goal {
    /// So many tokens are to settle each decision.
    pub lookahead: usize,
    /// The most that mending one conflict may add to the size of the grammar.
    pub price: usize,
    /// The largest size that the grammar may reach.
    pub largest: usize,
}

/// Factors what lookahead does not settle. Says whether only dangling conflicts are left.
pub fn factor(
    grammar: &mut Hypothesis,
    inclusions: &Inclusions,
    goal: Goal,
    effort: &Effort,
) -> bool {
    let mut unions = Unions::new();
    // The conflicts that were not mended, each with whether it is dangling.
    let mut left = BTreeMap::new();
    let mut pushes = BTreeMap::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for rule in automata::reachable(grammar) {
            while !effort.is_spent() {
                let machine = Machine::new(grammar, effort);
                let is_open = |conflict| !left.contains_key(&(rule, conflict));
                let Some((frame, conflict)) = first_conflict(&machine, rule, goal, is_open) else {
                    break;
                };
                let is_dangling = machine.is_dangling(&machine.edges([&vec![frame]]), conflict);
                let is_markable = || machine.is_markable(frame, conflict);
                let mark_will_do = is_dangling || effort.at_most(EFFORT_PER_TRY, is_markable);
                let is_needed = !mark_will_do && goal.lookahead > 1;
                let size = automata::total_size(grammar);
                let within = |price: usize| {
                    let largest = goal.largest.min(size + goal.price.min(price));
                    move |it: &(Hypothesis, Unions)| automata::total_size(&it.0) <= largest
                };
                let mut factoring = Factoring {
                    machine,
                    inclusions,
                    rule,
                    goal,
                    is_dangling,
                    is_needed,
                    is_partial: false,
                    unions: unions.clone(),
                };
                let price = if mark_will_do { PRICE_OF_MARK } else { goal.price };
                let mut mended = factoring.mend(conflict).filter(within(price));
                // A mark would lose short texts here, so even to push the conflict deeper is a gain.
                let count: &mut usize = pushes.entry(rule).or_default();
                if mended.is_none() && is_needed && !grammar.prefers_marks && *count < MOST_PUSHES {
                    *count += 1;
                    (factoring.is_partial, factoring.unions) = (true, unions.clone());
                    mended = factoring.spelled_out(conflict).filter(within(PRICE_OF_MARK));
                }
                match mended {
                    Some(mended) => ((*grammar, unions), changed) = (mended, true),
                    None => _ = left.insert((rule, conflict), is_dangling),
                }
            }
        }
    }
    let machine = Machine::new(grammar, effort);
    let is_mended = |&rule: &RuleId| {
        let is_bad = |conflict| left.get(&(rule, conflict)) == Some(&false);
        first_conflict(&machine, rule, goal, is_bad).is_none()
    };
    !effort.is_spent() && automata::reachable(grammar).iter().all(is_mended)
}

/// The first open conflict of a nonterminal that lookahead does not settle, and its state.
fn first_conflict(
    machine: &Machine,
    rule: RuleId,
    goal: Goal,
    is_open: impl Fn(Conflict) -> bool,
) -> Option<(Frame, Conflict)> {
    (0..machine.grammar.nonterminals[rule.0].states.len()).find_map(|id| {
        let frame = (rule, StateId(id));
        let edges = machine.edges([&vec![frame]]);
        let is_wanted =
            |&it: &Conflict| is_open(it) && !machine.is_settled(&edges, it, goal.lookahead);
        machine.conflicts(&edges).into_iter().find(is_wanted).map(|conflict| (frame, conflict))
    })
}

fn union(members: &BTreeSet<RuleId>) -> Nonterminal {
    let edges = members.iter().map(|&member| (Symbol::Call(member), StateId(1))).collect();
    let end = State { accepting: true, ..State::default() };
    Nonterminal { states: vec![State { accepting: false, edges }, end] }
}

/// The rewriting of one nonterminal.
struct Factoring<'f> {
    machine: Machine<'f>,
    inclusions: &'f Inclusions,
    rule: RuleId,
    goal: Goal,
    /// The conflict is dangling, so to leave another such in its place would gain nothing.
    is_dangling: bool,
    /// Without a mend, the grammar would lose texts.
    is_needed: bool,
    /// Conflicts that could go on without end are left as they are.
    is_partial: bool,
    unions: Unions,
}

impl Factoring<'_> {
    /// The smallest grammar that is found without one conflict, and its unions.
    fn mend(&mut self, conflict: Conflict) -> Option<(Hypothesis, Unions)> {
        let effort = self.machine.effort;
        let sides = if let Conflict::Start(a, b) = conflict { vec![a, b] } else { Vec::new() };
        // Lookahead may settle a conflict once the texts that both sides read are left to one.
        let subtracted = |side| {
            let version =
                self.with(self.inclusions.subtracted(&self.machine, self.rule, side)?)?;
            let machine = Machine::new(&version.0, effort);
            let is_mended =
                first_conflict(&machine, self.rule, self.goal, |it| it == conflict).is_none();
            is_mended.then_some(version)
        };
        let mut versions = effort
            .at_most(EFFORT_PER_TRY, || Vec::from_iter(sides.into_iter().filter_map(subtracted)));
        versions.extend(self.spelled_out(conflict));
        versions.into_iter().min_by_key(|it| automata::total_size(&it.0))
    }

    fn spelled_out(&mut self, conflict: Conflict) -> Option<(Hypothesis, Unions)> {
        let effort = self.machine.effort;
        let factored = effort.at_most(EFFORT_PER_TRY, || self.factored(conflict))?;
        self.with(factored)
    }

    /// The grammar with another version of the nonterminal, and with the unions that it calls.
    fn with(&self, version: Nonterminal) -> Option<(Hypothesis, Unions)> {
        let old = self.machine.grammar;
        let mut grammar = (version != old.nonterminals[self.rule.0]).then(|| old.clone())?;
        grammar.nonterminals[self.rule.0] = version;
        let new = self.unions.iter().filter(|it| it.1.0 >= old.nonterminals.len());
        let new = BTreeMap::from_iter(new.map(|(members, id)| (id, union(members))));
        grammar.nonterminals.extend(new.into_values());
        Some((grammar, self.unions.clone()))
    }

    /// The nonterminal without one conflict, and without those that this brings to light.
    fn factored(&mut self, conflict: Conflict) -> Option<Nonterminal> {
        let more = if self.is_dangling { PRICE_OF_MARK } else { MOST_NEW_STATES };
        let limit = self.machine.grammar.nonterminals[self.rule.0].states.len() + more;
        automata::explore(Stacks::from([vec![(self.rule, ENTRY)]]), limit, |stacks| {
            let mut edges = self.machine.edges(stacks);
            let is_old = stacks.len() == 1 && stacks.iter().all(|it| it.len() == 1);
            let (mut wanted, is_entry) =
                (is_old.then_some(conflict), is_old && stacks.contains(&vec![(self.rule, ENTRY)]));
            let mut united = Edges::new();
            while let Some(found) = self.next_conflict(stacks, &edges, wanted.take()) {
                if self.machine.effort.is_spent() || stacks.iter().any(|it| it.len() > DEEPEST) {
                    return None;
                }
                self.resolve(&mut edges, &mut united, found, is_entry)?;
            }
            united
                .into_iter()
                .for_each(|(on, targets)| edges.entry(on).or_default().extend(targets));
            Some((stacks.iter().any(|it| self.machine.ends(it)), edges))
        })
    }

    /// A conflict that must be mended; if one is `wanted`, only that.
    fn next_conflict(
        &self,
        stacks: &Stacks,
        edges: &Edges,
        wanted: Option<Conflict>,
    ) -> Option<Conflict> {
        let mut conflicts = self.machine.conflicts(edges).into_iter();
        conflicts.find(|&it| {
            wanted.is_none_or(|wanted| wanted == it)
                && !(self.is_partial && wanted.is_none() && self.recurs(stacks, it))
                && !self.machine.is_settled(edges, it, self.goal.lookahead)
                && (self.is_dangling || !self.machine.is_dangling(edges, it))
        })
    }

    /// Whether a conflict is between two calls that nest, or about one of a nonterminal that is open.
    fn recurs(&self, stacks: &Stacks, conflict: Conflict) -> bool {
        let Conflict::Start(a, b) = conflict else { return false };
        let callees = [a, b].map(callee);
        callees.iter().all(|it| it.is_some_and(|it| self.machine.nests[it.0]))
            || stacks.iter().flatten().any(|frame| callees.contains(&Some(frame.0)))
    }

    /// Spells out one call of a conflict, or unites two. A call of a union that is not in the
    /// grammar yet goes to `united`.
    fn resolve(
        &mut self,
        edges: &mut Edges,
        united: &mut Edges,
        conflict: Conflict,
        is_entry: bool,
    ) -> Option<()> {
        let symbols = match conflict {
            Conflict::Start(a, b) => [a, b],
            Conflict::Tail(callee) => [Symbol::Call(callee); 2],
        };
        if let Some(union) = self.unite(edges, symbols, is_entry) {
            let targets = edges.remove(&symbols[0])?;
            edges.remove(&symbols[1]);
            let exists = union.0 < self.machine.grammar.nonterminals.len();
            if exists { edges } else { united }
                .entry(Symbol::Call(union))
                .or_default()
                .extend(targets);
            return Some(());
        }
        let callees = symbols.into_iter().filter_map(callee).filter(|&it| self.may_spell_out(it));
        let callee = callees.max_by_key(|it| self.machine.rank[it.0])?;
        let targets = edges.remove(&Symbol::Call(callee))?;
        self.machine.enter(edges, callee, &targets);
        Some(())
    }

    /// A callee must not put a token between an echo and the token that it repeats. One that is
    /// merely unchecked only guides the sampler, which counts for less than the language.
    fn may_spell_out(&self, callee: RuleId) -> bool {
        let grammar = self.machine.grammar;
        let (own, called) = (&grammar.nonterminals[self.rule.0], &grammar.nonterminals[callee.0]);
        let reads = |token| automata::symbols(called).any(|it| it == Symbol::Token(token));
        let may_go = || {
            self.is_needed
                && echoes(called).next().is_none()
                && automata::restricted(grammar).all(|it| it != callee)
        };
        (!self.machine.opaque.contains(&callee) || may_go()) && !echoes(own).any(reads)
    }

    /// The nonterminal for either of two calls that nest and lead to the same, which none of their
    /// phrases can go on with. At an entry they are spelled out instead, so that no union starts
    /// with itself.
    fn unite(&mut self, edges: &Edges, symbols: [Symbol; 2], is_entry: bool) -> Option<RuleId> {
        let (machine, callees) = (&self.machine, [callee(symbols[0])?, callee(symbols[1])?]);
        let [a, b] = symbols.map(|it| &edges[&it]);
        let nests = callees.iter().all(|&it| {
            let is_closed = machine.shared(edges, Conflict::Tail(it)).is_empty();
            machine.nests[it.0] && !machine.opaque.contains(&it) && is_closed
        });
        let covers = |wide, narrow| self.inclusions.covers(machine, wide, narrow);
        if is_entry || callees[0] == callees[1] || !nests || !covers(a, b) || !covers(b, a) {
            return None;
        }
        let members_of = |rule: RuleId| {
            self.unions.iter().find(|it| *it.1 == rule).map_or([rule].into(), |it| it.0.clone())
        };
        let members: BTreeSet<RuleId> = callees.into_iter().flat_map(members_of).collect();
        let count = machine.grammar.nonterminals.len();
        let fresh = RuleId(self.unions.values().map(|it| it.0 + 1).fold(count, usize::max));
        let union = self.unions.get(&members).copied();
        let union = union.or((self.unions.len() < MOST_UNIONS).then_some(fresh))?;
        Some(*self.unions.entry(members).or_insert(union))
    }
}

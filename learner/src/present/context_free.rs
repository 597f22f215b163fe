//! The way from a context-free hypothesis to a checked grammar.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::limits::RESTRICTIONS;
use ostend_grammar::{Checked, Grammar, GrammarError, Role, RuleId, TokenId, TokenSet};

use super::echo::Echoes;
use super::error::PresentError;
use super::greed::with_greed;
use super::lexicon::Lexicon;
use super::operators::{self, Found};
use super::pool::Pool;
use super::rules::{Restriction, Rules};
use super::term::Term;
use super::vocabulary::Vocabulary;
use super::{polish, rounds, structure, write};
use crate::determinise::{self, Undecided, automata};
use crate::hypothesis::{Hypothesis, Nonterminal, Symbol};
use crate::network::graph::Numbering;

/// More conflicts than this do not come from how a grammar is written.
const FEW_CONFLICTS: usize = 4;

/// A deterministic grammar with the language of a hypothesis, or with a part of it where that takes
/// a mark: `!` or `&(…)`.
///
/// Where the hypothesis is ambiguous, as with a dangling else, the inner part goes on if it can.
pub fn of_hypothesis(hypothesis: &Hypothesis) -> Result<Checked, PresentError> {
    let lexicon = Lexicon::of_terminals(&hypothesis.tokens)?;
    let readable = lexicon.with_role(|role| role != Role::Trivia);
    let mut hypothesis = hypothesis.clone();
    hypothesis.nonterminals.resize(hypothesis.nonterminals.len().max(1), Nonterminal::default());
    automata::rename_tokens(&mut hypothesis, |token| readable.contains(token).then_some(token));
    let mut hypothesis = determinise::determinise(hypothesis);
    if automata::is_void(&hypothesis.nonterminals[0]) && !hypothesis.accepts_empty {
        return Err(PresentError::Empty);
    }
    let lexer = tidy_tokens(lexicon, &mut hypothesis);
    let mut vocabulary = Vocabulary::new(&lexer.tokens);
    let mut echoes = Echoes::after(lexer.tokens.len());
    let versions = versions(&hypothesis, &mut vocabulary, &mut echoes);

    let undecided = determinise::undecided(&hypothesis);
    let written = |rules: &Rules, version: &Version, undecided: &Undecided| {
        let grammar = write::grammar(lexer.clone(), rules, &vocabulary, &echoes, true);
        if version.is_factored {
            with_greed(grammar, undecided, &version.shadowed)
        } else {
            Some(grammar)
        }
    };
    let candidates =
        versions.iter().filter_map(|it| Some((it, written(&it.rules, it, &undecided)?)));
    let best = best(candidates.take(if undecided.marked.is_empty() { usize::MAX } else { 1 }));
    let invalid = |error: GrammarError| PresentError::Invalid(error.to_string());
    let (version, plain, conflicts) = best.map_err(invalid)?.ok_or(PresentError::Empty)?;

    let with_tables = |found: &Found| {
        let mut undecided = undecided.clone();
        undecided.tokens.union_with(&found.lookahead);
        let grammar = written(&found.rules, version, &undecided)?;
        let fits = grammar.conflicts().is_ok_and(|it| it.len() <= conflicts);
        (fits && echoes.are_bound(&found.rules)).then_some(grammar)
    };
    let find = || operators::find(&version.rules, &vocabulary, &version.shadowed, with_tables);
    let found = (!hypothesis.skips_operators).then(find).flatten();
    let mut grammar = found.unwrap_or(plain);
    if conflicts > 0 {
        grammar.settle_conflicts_with(hypothesis.reach).map_err(invalid)?;
    }
    write::complete(&mut grammar, &vocabulary);
    Checked::new(grammar).map_err(invalid)
}

/// A grammar that has just the tokens, simplified. The hypothesis is changed to match.
fn tidy_tokens(mut lexicon: Lexicon, hypothesis: &mut Hypothesis) -> Grammar {
    lexicon.fill_holes();
    let gone = lexicon.unite_equivalent(|a, b| automata::move_alike(hypothesis, a, b));
    automata::rename_tokens(hypothesis, |token| (!gone.contains(token)).then_some(token));
    let places = determinise::places(hypothesis);
    lexicon.soften_with(|word, name, reserved| places.soften(hypothesis, word, name, reserved));
    automata::merge_equal(hypothesis);
    lexicon.tidy(&determinise::successors(hypothesis));
    lexicon.restore_literals();
    lexicon.shorten();
    let (tokens, renumber) = lexicon.into_tokens();
    automata::rename_tokens(hypothesis, renumber);
    let Hypothesis { tight_start, tight_end, .. } = *hypothesis;
    Grammar { tokens, tight_start, tight_end, ..Grammar::default() }
}

/// One way to write a hypothesis.
struct Version {
    rules: Rules,
    /// The tokens that a round of a loop must win from the next, or the language would grow.
    shadowed: TokenSet,
    /// It has no conflicts that the hypothesis lacks.
    is_factored: bool,
}

/// The ways to write a hypothesis, the shortest first. At least one has nothing shadowed.
fn versions(
    hypothesis: &Hypothesis,
    vocabulary: &mut Vocabulary,
    echoes: &mut Echoes,
) -> Vec<Version> {
    let automata: Vec<Automaton> = (automata::reachable(hypothesis).into_iter())
        .map(|rule| Automaton::new(hypothesis, rule, echoes, vocabulary))
        .collect();
    let plain = rules(hypothesis, &automata, Automaton::plain);
    vocabulary.find_angles(&plain.bodies);
    let (first, mut shadowed) = (determinise::first_tokens(hypothesis), TokenSet::new());
    let with_rounds = rules(hypothesis, &automata, |automaton| {
        let start = |leaf: &Term| match *leaf {
            Term::Rule(rule) => first[rule.0 - 1].clone(),
            Term::Token(token) => TokenSet::from_iter([echoes.real(token)]),
            _ => TokenSet::new(),
        };
        let starts = Vec::from_iter(automaton.leaves.iter().map(start));
        let (rules, won) = automaton.with_rounds(&starts);
        shadowed.union_with(&won);
        rules
    });

    let version = |mut rules, shadowed| {
        echoes.bring_together(&mut rules);
        Version { rules, shadowed, is_factored: true }
    };
    let mut versions = vec![version(polish::polish(plain.clone(), vocabulary), TokenSet::new())];
    if with_rounds != plain {
        versions.push(version(polish::polish(with_rounds, vocabulary), shadowed));
    }
    versions.sort_by_key(|it| it.rules.weight());
    let mut plain = version(plain, TokenSet::new());
    if !echoes.are_bound(&plain.rules) {
        echoes.force_together(&mut plain.rules);
        plain.is_factored = false;
        let polished = version(polish::polish(plain.rules.clone(), vocabulary), TokenSet::new());
        versions.push(Version { is_factored: false, ..polished });
    }
    versions.retain(|it| echoes.are_bound(&it.rules));
    versions.push(plain);
    versions
}

/// The first version that has no conflict, or else the first of all; and how many it has.
///
/// Versions differ in that, since a shared rule is followed by what follows any of its uses.
fn best<V>(
    mut versions: impl Iterator<Item = (V, Grammar)>,
) -> Result<Option<(V, Grammar, usize)>, GrammarError> {
    let Some((version, grammar)) = versions.next() else { return Ok(None) };
    let conflicts = grammar.conflicts()?.len();
    let is_settled = |it: &(V, Grammar)| it.1.conflicts().is_ok_and(|it| it.is_empty());
    let other = (1..=FEW_CONFLICTS).contains(&conflicts).then(|| versions.find(is_settled));
    Ok(Some(other.flatten().map_or((version, grammar, conflicts), |it| (it.0, it.1, 0))))
}

/// A nonterminal as a pool in which calls are symbols like tokens.
struct Automaton {
    rule: RuleId,
    pool: Pool,
    /// What each symbol of the pool reads. The rule of a nonterminal comes one after its id.
    leaves: Vec<Term>,
    /// Wherever it stands, it may also be left out.
    is_optional: bool,
}

impl Automaton {
    fn new(
        hypothesis: &Hypothesis,
        rule: RuleId,
        echoes: &mut Echoes,
        vocabulary: &mut Vocabulary,
    ) -> Self {
        let nonterminal = &hypothesis.nonterminals[rule.0];
        let echoed = BTreeSet::from_iter(determinise::echoes(nonterminal));
        let pairs =
            BTreeMap::from_iter(echoed.into_iter().map(|it| (it, echoes.add(it, vocabulary))));
        let leaf = |symbol| match symbol {
            Symbol::Token(token) => Term::Token(pairs.get(&token).map_or(token, |pair| pair[0])),
            Symbol::Echo(token) => Term::Token(pairs[&token][1]),
            Symbol::Call(callee) => Term::Rule(RuleId(callee.0 + 1)),
        };
        let mut leaves = Numbering::new();
        let pool = Pool::of_nonterminal(nonterminal, |on| TokenId(leaves.number(leaf(on))));
        let is_optional = automata::is_optional(hypothesis, rule);
        Self { rule, pool, leaves: leaves.to_vec(), is_optional }
    }

    /// The rules of the pool. Only the empty phrase may be missing from a loop such as
    /// `x? ("," x?)*`, which then needs recursion, so they are also written with that phrase.
    fn plain(&self) -> Rules {
        let plain = structure::rules(&self.pool);
        let mut optional = structure::rules(&self.pool.or_empty());
        let is_better = match optional.bodies.len().cmp(&plain.bodies.len()) {
            Ordering::Equal => self.is_optional && optional.weight() <= plain.weight(),
            order => order.is_lt(),
        };
        if !is_better {
            return plain;
        }
        optional.bodies[0] = Term::any_of([optional.bodies[0].clone()]);
        optional
    }

    /// The rules of the pool, with one for the round of a loop if that makes them shorter; and the
    /// tokens that a round must then win from the next. `starts` has those that start each leaf.
    fn with_rounds(&self, starts: &[TokenSet]) -> (Rules, TokenSet) {
        let plain = self.plain();
        let other = rounds::extract(&self.pool, starts);
        let other = other.map(|it| (structure::rules(&it.pool), it.shadowed));
        other.filter(|it| it.0.weight() < plain.weight()).unwrap_or((plain, TokenSet::new()))
    }
}

/// A start rule, one for each nonterminal, and those that `spell` needs besides.
fn rules(
    hypothesis: &Hypothesis,
    automata: &[Automaton],
    mut spell: impl FnMut(&Automaton) -> Rules,
) -> Rules {
    let mut rules = Rules::of(vec![Term::EMPTY; hypothesis.nonterminals.len() + 1]);
    for automaton in automata {
        if automata::is_void(&hypothesis.nonterminals[automaton.rule.0]) {
            return Rules::of(vec![Term::EMPTY]);
        }
        rules.graft(RuleId(automaton.rule.0 + 1), spell(automaton), &automaton.leaves);
    }
    rules.bodies[0] = Term::Rule(RuleId(1)).optional_if(hypothesis.accepts_empty);

    let used = |list: &[RuleId]| {
        let used = automata.iter().filter(|it| list.contains(&it.rule));
        Vec::from_iter(used.map(|it| RuleId(it.rule.0 + 1)))
    };
    rules.unchecked = used(&hypothesis.unchecked);
    for restriction in &hypothesis.restrictions {
        let (inside, mut not_across) = (used(&restriction.inside), used(&restriction.not_across));
        not_across.retain(|it| !inside.contains(it));
        match used(&[restriction.subject])[..] {
            [subject] if rules.restrictions.len() == RESTRICTIONS => rules.unchecked.push(subject),
            [subject] => {
                let subject = Term::Rule(subject);
                rules.restrictions.push(Restriction { subject, inside, not_across });
            }
            _ => {}
        }
    }
    rules.restrict_tokens();
    rules.sort();
    rules
}

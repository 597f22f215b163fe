//! The way from a context-free hypothesis to a checked grammar.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::{Checked, Count, Grammar, Role, RuleId, Sampler, TokenId};

use super::echo::Echoes;
use super::lexicon::Lexicon;
use super::pool::{Pool, State, Step};
use super::rules::{Restriction, Rules};
use super::term::{Factoring, Term};
use super::vocabulary::Vocabulary;
use super::{PresentError, polish, rounds, structure, write};
use crate::determinise::{self, automata};
use crate::hypothesis::{Hypothesis, Nonterminal, Symbol};
use crate::network::graph::Numbering;

/// A deterministic grammar with the language of a hypothesis.
///
/// Where the hypothesis is ambiguous, as with a dangling else, the inner part goes on if it can.
pub fn of_hypothesis(hypothesis: &Hypothesis) -> Result<Checked, PresentError> {
    let mut lexicon = Lexicon::of_terminals(&hypothesis.tokens)?;
    let readable = lexicon.with_role(|role| role != Role::Trivia);
    let mut hypothesis = hypothesis.clone();
    hypothesis.nonterminals.resize(hypothesis.nonterminals.len().max(1), Nonterminal::default());
    automata::rename_tokens(&mut hypothesis, |token| readable.contains(token).then_some(token));
    let mut hypothesis = determinise::determinise(&hypothesis, 1).grammar;
    if automata::is_void(&hypothesis.nonterminals[0]) && !hypothesis.accepts_empty {
        return Err(PresentError::Empty);
    }

    lexicon.fill_holes();
    let gone = lexicon.unite_twins(|a, b| automata::move_alike(&hypothesis, a, b));
    automata::rename_tokens(&mut hypothesis, |token| (!gone.contains(token)).then_some(token));
    lexicon.tidy(&determinise::successors(&hypothesis));
    lexicon.shorten();
    let (tokens, renumber) = lexicon.into_tokens();
    automata::rename_tokens(&mut hypothesis, renumber);

    let Hypothesis { tight_start, tight_end, .. } = hypothesis;
    let lexer = Grammar { tokens, tight_start, tight_end, ..Grammar::default() };
    let mut vocabulary = Vocabulary::new(&lexer.tokens);
    let mut echoes = Echoes::after(lexer.tokens.len());
    let automata: Vec<Automaton> = (automata::reachable(&hypothesis).into_iter())
        .map(|rule| Automaton::new(&hypothesis, rule, &mut echoes, &mut vocabulary))
        .collect();
    let plain = rules(&hypothesis, &automata, |it| structure::rules(&it.pool));
    vocabulary.find_angles(&plain.bodies);
    let with_rounds = rules(&hypothesis, &automata, Automaton::with_rounds);
    let mut versions = vec![polish::polish(plain.clone(), &vocabulary)];
    versions.extend((with_rounds != plain).then(|| polish::polish(with_rounds, &vocabulary)));
    versions.sort_by_key(Rules::weight);
    versions.push(plain);
    versions.iter_mut().for_each(|rules| echoes.bring_together(rules));
    versions.sort_by_key(|rules| !echoes.are_bound(rules));

    let written = versions.iter().map(|rules| {
        let mut grammar = write::grammar(lexer.clone(), rules, &vocabulary, &echoes, true);
        grammar.mark_greedy();
        grammar.normalize();
        Checked::new(grammar)
    });
    let checked = written.reduce(Result::or).ok_or(PresentError::Empty)?;
    let checked = checked.map_err(|error| PresentError::Invalid(error.to_string()))?;
    Sampler::new(&checked, 0).sample().ok_or(PresentError::Empty)?;
    Ok(checked)
}

/// A nonterminal as a pool in which calls are symbols like tokens.
struct Automaton {
    rule: RuleId,
    pool: Pool,
    /// What each symbol of the pool reads. The rule of a nonterminal comes one after its id.
    leaves: Vec<Term>,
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
        let states = nonterminal.states.iter().map(|state| {
            let moves = state
                .edges
                .iter()
                .map(|(&on, &to)| (TokenId(leaves.number(leaf(on))), Step::to(to)));
            State { accepting: state.accepting, moves: moves.collect() }
        });
        let pool = Pool { states: states.collect() };
        Self { rule, pool, leaves: leaves.to_vec() }
    }

    /// The rules of the pool, with one for the round of a loop if that makes them shorter.
    fn with_rounds(&self) -> Rules {
        let plain = structure::rules(&self.pool);
        let other = rounds::extract(&self.pool).map(|it| structure::rules(&it));
        other.filter(|it| it.weight() < plain.weight()).unwrap_or(plain)
    }
}

/// A start rule, one for each nonterminal, and those that `spell` needs besides.
fn rules(
    hypothesis: &Hypothesis,
    automata: &[Automaton],
    spell: impl Fn(&Automaton) -> Rules,
) -> Rules {
    let mut rules = Rules::of(vec![Term::EMPTY; hypothesis.nonterminals.len() + 1]);
    for automaton in automata {
        let (own, offset) = (RuleId(automaton.rule.0 + 1), rules.bodies.len() - 1);
        if automata::is_void(&hypothesis.nonterminals[automaton.rule.0]) {
            return Rules::of(vec![Term::EMPTY]);
        }
        let mut bodies = spell(automaton).bodies.into_iter().map(|body| {
            body.rewrite(Factoring::Gentle, &mut |term| match term {
                Term::Token(symbol) => automaton.leaves[symbol.0].clone(),
                Term::Rule(RuleId(0)) => Term::Rule(own),
                Term::Rule(helper) => Term::Rule(RuleId(offset + helper.0)),
                other => other,
            })
        });
        rules.bodies[own.0] = bodies.next().unwrap_or(Term::EMPTY);
        rules.bodies.extend(bodies);
    }
    let count = hypothesis.accepts_empty.then_some(Count::Optional);
    rules.bodies[0] = count.into_iter().fold(Term::Rule(RuleId(1)), Term::repeated);

    let used = |list: &[RuleId]| {
        let used = automata.iter().filter(|it| list.contains(&it.rule));
        Vec::from_iter(used.map(|it| RuleId(it.rule.0 + 1)))
    };
    rules.unchecked = used(&hypothesis.unchecked);
    for restriction in &hypothesis.restrictions {
        let (inside, not_across) = (used(&restriction.inside), used(&restriction.not_across));
        match used(&[restriction.subject])[..] {
            [subject] if inside.is_empty() => rules.unchecked.push(subject),
            [subject] => rules.restrictions.push(Restriction {
                subject: Term::Rule(subject),
                inside,
                not_across,
            }),
            _ => {}
        }
    }
    rules.restrict_tokens();
    rules.sort();
    rules
}

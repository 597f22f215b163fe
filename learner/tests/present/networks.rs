//! Networks like those that the learner gives, made from written grammars and regular expressions.

use std::collections::BTreeSet;

use ostend_grammar::{CharDfa, Checked, Count, NodeId, NodeKind, Pattern, RuleId, TokenId};
use ostend_learner::network::{
    Move, Network, Nonterminal, NonterminalId, State, StateId, Symbol, Terminals,
};
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use crate::simulation::terminal;

/// What is left to read, the next thing last. A repeat is marked once it has had its first round.
type Rest = Vec<(NodeId, bool)>;

/// Only rules that recursion needs become nonterminals. The others are spelled out at each use.
pub fn of_grammar(checked: &Checked) -> (Network, Terminals) {
    let grammar = checked.grammar();
    let mut rules = vec![RuleId(0)];
    find_recursion(checked, &mut vec![RuleId(0)], &mut BTreeSet::new(), &mut rules);
    let nonterminal = |rule: &RuleId| {
        let mut rests: Vec<Rest> = vec![vec![(checked.body(*rule), false)]];
        let mut states = Vec::new();
        while let Some(rest) = rests.get(states.len()).cloned() {
            let accepting = rest.iter().all(|&(node, again)| again || checked.node(node).nullable);
            let moves = (0..grammar.tokens.len()).filter_map(|token| {
                let (call, next) = read(checked, &rules, rest.clone(), TokenId(token))?;
                let target = rests.iter().position(|it| *it == next).unwrap_or(rests.len());
                rests.extend((target == rests.len()).then_some(next));
                Some((Symbol(token as u16), Move { call, target: StateId(target) }))
            });
            states.push(State { accepting, moves: moves.collect() });
        }
        Nonterminal { states }
    };
    let tokens = grammar.tokens.iter().map(terminal).collect();
    let (tight_start, tight_end) = (grammar.tight_start, grammar.tight_end);
    let terminals = Terminals::Tokens { tokens, tight_start, tight_end };
    (Network { nonterminals: rules.iter().map(nonterminal).collect() }, terminals)
}

fn find_recursion(
    checked: &Checked,
    path: &mut Vec<RuleId>,
    seen: &mut BTreeSet<RuleId>,
    found: &mut Vec<RuleId>,
) {
    let rule = path[path.len() - 1];
    for node in checked.nodes().iter().filter(|node| node.rule == rule) {
        let NodeKind::Rule(used) = node.kind else { continue };
        if path.contains(&used) {
            found.extend((!found.contains(&used)).then_some(used));
        } else if seen.insert(used) {
            path.push(used);
            find_recursion(checked, path, seen, found);
            path.pop();
        }
    }
}

fn read(
    checked: &Checked,
    nonterminals: &[RuleId],
    mut rest: Rest,
    token: TokenId,
) -> Option<(Option<NonterminalId>, Rest)> {
    loop {
        let (id, again) = rest.pop()?;
        let node = checked.node(id);
        let starts = |id: &&NodeId| checked.node(**id).first.contains(token);
        match &node.kind {
            _ if !starts(&&id) && (again || node.nullable) => {}
            _ if !starts(&&id) => return None,
            NodeKind::Token(_) | NodeKind::Echo { .. } => return Some((None, rest)),
            NodeKind::Rule(rule) => match nonterminals.iter().position(|it| it == rule) {
                Some(nonterminal) => return Some((Some(NonterminalId(nonterminal)), rest)),
                None => rest.push((checked.body(*rule), false)),
            },
            NodeKind::Choice(list) => rest.push((*list.iter().find(starts)?, false)),
            NodeKind::Repeat { body, count: Count::Any | Count::AtLeastOne, .. } => {
                rest.extend([(id, true), (*body, false)])
            }
            _ => rest.extend(node.kind.children().iter().rev().map(|&child| (child, false))),
        }
    }
}

/// One nonterminal, with a symbol for each ASCII character and one for all others.
pub fn of_regex(regex: &str) -> (Network, Terminals) {
    let automaton = CharDfa::new(&Pattern::Regex(regex.into())).unwrap();
    let state = |index: usize| {
        let moves = (0..=128u8).filter_map(|code| {
            let target = StateId(automaton.next(index, code.into())?);
            Some((Symbol(code.into()), Move { call: None, target }))
        });
        State { accepting: automaton.states[index].accepting, moves: moves.collect() }
    };
    let class = |c: char| {
        ClassUnicode::new([ClassUnicodeRange::new(c, if c.is_ascii() { c } else { char::MAX })])
    };
    let nonterminal = Nonterminal { states: (0..automaton.states.len()).map(state).collect() };
    (
        Network { nonterminals: vec![nonterminal] },
        Terminals::Characters(('\0'..='\u{80}').map(class).collect()),
    )
}

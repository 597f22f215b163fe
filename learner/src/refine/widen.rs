//! Mends a grammar that rejects a sentence, by the smallest edit that the oracle bears out.
//!
//! An edit is tried wherever accepted sentences use its site. So `<const>` goes after the name in
//! a `local`, and not after each name of a list that `for` shares.

use std::collections::BTreeSet;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Count, Expr, Grammar, Role, RuleId};

use super::evidence::Evidence;
use super::missing::{Missing, longer};
use super::propose::{Change, Proposal, UNNATURAL};
use super::site::{Owner, Part, Site};
use super::survey::{Use, sort, splice};
use super::{declarations, levels, tidy};
use crate::lexer::context::is_word;
use crate::present::class;
use crate::present::expr::{choice, is_symbol, parts, repeated, sequence, ways};
use crate::query::{Asked, Search};

/// How many proposals are tried, and how many of those that failed are kept as a last resort.
const PROPOSALS: usize = 80;
const LAST_RESORTS: usize = 12;
/// In how many contexts, and among how many kinds of neighbours, each is tried.
const PLACES: usize = 7;
/// Trying a proposal ends with this many refusals.
const MOST_FAILURES: usize = 3;
/// It stands if the oracle refuses at most one in this many tests, as for more than syntax.
const TESTS_PER_FAILURE: usize = 5;

/// A proposal waits for cheaper ones whenever its cost turns out to be higher.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    First,
    /// It is larger than it seemed, or the oracle leaves it in doubt.
    Priced,
    /// It leads to a conflict, so it needs marks or a narrower form.
    Last,
}

/// A grammar that accepts the `missing` sentence too.
///
/// If the oracle bears out no edit, as with a `break` that needs a loop, an `example` gets the one
/// with which most of it parses. If one `is_patient`, that is left for later, and so is a text that
/// fits the rules but loses to another way: that way may be wrong.
pub fn widen(
    missing: &Missing,
    evidence: &Evidence,
    example: Option<&str>,
    is_patient: bool,
) -> Asked<Option<Checked>> {
    let Missing { survey, text, .. } = *missing;
    let is_sound = |new: &Checked| {
        let parser = Interpreter::new(new);
        parser.accepts(text) && evidence.is_kept([&survey.parser, &parser], true)
    };
    let plain = |edits: &[Grammar]| {
        edits.iter().filter_map(|it| Checked::new(it.clone()).ok()).find(is_sound)
    };
    let adopt = |edits: &[Grammar]| {
        plain(edits).or_else(|| edits.iter().filter_map(tidy::with_marks).find(is_sound))
    };
    let commented = declarations::with_comments(missing)?;
    if let Some(new) = adopt(&[&declarations::wider(missing)?[..], &commented].concat()) {
        return Ok(Some(new));
    }
    if is_patient && missing.chart.matches(&survey.grammar.rules[0].body) {
        return Ok(None);
    }

    let mut pending = Vec::from_iter(missing.proposals().into_iter().map(|it| (it, Turn::First)));
    // What a comment says belongs in no rule.
    pending.retain(|it| commented.is_empty() || matches!(it.0.owner, Owner::Token(_)));
    let mut refuted = Vec::new();
    let mut tried = 0;
    while let Some((mut proposal, turn)) = pending.pop() {
        evidence.queries.poll()?;
        tried += usize::from(turn == Turn::First);
        if tried > PROPOSALS && turn == Turn::First {
            continue;
        }
        let (failures, tests) = missing.try_out(&proposal)?;
        log::debug!("{proposal:?}: {failures} of {tests} refused");
        if failures * TESTS_PER_FAILURE > tests || failures == MOST_FAILURES {
            refuted.push((100 * failures / tests, proposal));
            continue;
        }
        let ([general, literal], excess) = missing.edits(&proposal)?;
        let (site, body) = (&proposal.site, survey.body(proposal.owner));
        let ([before, run, after], parent) = (site.split(body), site.parent(body));
        // Beside an alternative that no sentence takes, anything would pass.
        if tests == 0
            && before.is_empty()
            && after.is_empty()
            && matches!(parent, Some(Expr::Choice(_)))
        {
            continue;
        }
        let doubt = if tests == 0 { run.len() } else { 2 * failures };
        let (new, price, next) = match turn {
            Turn::First if excess + doubt > 0 => (None, excess + doubt, Turn::Priced),
            Turn::First | Turn::Priced => (plain(&general), UNNATURAL, Turn::Last),
            Turn::Last => match adopt(&[general, literal].concat()) {
                None => continue,
                new => return Ok(new),
            },
        };
        if new.is_some() {
            return Ok(new);
        }
        proposal.cost += price;
        // Of equally cheap edits, one that gives an unused construct a use comes first.
        let at = pending.partition_point(|it| it.0.cost + usize::from(tests == 0) > proposal.cost);
        pending.insert(at, (proposal, next));
    }

    let Some(example) = example.filter(|_| !is_patient) else { return Ok(None) };
    let reach = |new: &Checked| {
        Interpreter::new(new).validate(example).err().map_or(usize::MAX, |it| it.span().start)
    };
    let (mut best, mut farthest) = (None, reach(survey.checked));
    refuted.truncate(LAST_RESORTS);
    refuted.sort_by_key(|it| it.0);
    for (_, proposal) in refuted {
        evidence.queries.poll()?;
        let new = adopt(&missing.edits(&proposal)?.0.concat());
        if let Some(new) = new.filter(|it| reach(it) > farthest) {
            (farthest, best) = (reach(&new), Some(new));
        }
    }
    Ok(best)
}

impl Missing<'_, '_, '_> {
    /// How many sentences that need an edit the oracle refuses, and of how many.
    fn try_out(&self, proposal: &Proposal) -> Asked<(usize, usize)> {
        let (survey, new) = (self.survey, &self.text[proposal.span.clone()]);
        // Names that must agree, as those of a jump and its label, make no construct together.
        let own = self.pieces.get(proposal.stretch.clone()).unwrap_or_default();
        let names =
            own.iter().filter(|it| !it.is_fixed && matches!(proposal.owner, Owner::Rule(_)));
        for name in names.filter(|it| self.text[it.span.clone()].chars().all(is_word)) {
            if !self.queries.accepts(&longer(self.text, name.span.end))? {
                return Ok((MOST_FAILURES, MOST_FAILURES));
            }
        }
        let test = |place: &Use| match proposal.change {
            Change::Repeat | Change::List => {
                survey.with(place, &[place.text(), new, place.text(), new, place.text()])
            }
            _ => survey.with(place, &[new]),
        };
        let places = survey.uses(proposal.owner, &proposal.site).map(|it| (test(&it), it));
        let (mut contexts, mut neighbours) = (BTreeSet::new(), BTreeSet::new());
        let (mut tests, mut counts) = (Vec::new(), [0; 2]);
        for (test, Use { phrase, pieces }) in places {
            let new_context = phrase.context.iter().enumerate().any(|it| !contexts.contains(&it));
            let around = [pieces.start.wrapping_sub(1), pieces.end, 0].map(|at| {
                let first =
                    phrase.pieces.get(at).and_then(|it| phrase.sentence[it.clone()].chars().next());
                (phrase.kinds.get(at), first.map(sort).filter(|_| phrase.kinds.is_empty()))
            });
            let own = (around, BTreeSet::from_iter(&phrase.kinds));
            let is_new = [new_context, !neighbours.contains(&own)];
            let reason = (0..2).find(|&it| is_new[it] && counts[it] < PLACES);
            if let Some(reason) = reason.filter(|_| !survey.parser.accepts(&test)) {
                contexts.extend(phrase.context.iter().enumerate());
                neighbours.insert(own);
                counts[reason] += 1;
                tests.push(test);
            }
        }
        tests.extend(self.twice(proposal));

        let mut failures = 0;
        for (done, test) in tests.iter().enumerate() {
            failures += usize::from(!self.queries.accepts(test)?);
            if failures == MOST_FAILURES {
                return Ok((failures, done + 1));
            }
        }
        Ok((failures, tests.len()))
    }

    /// Sentences that need an edit in two rounds of a loop. An exponent among digits fails them.
    fn twice(&self, proposal: &Proposal) -> Vec<String> {
        let (survey, Proposal { owner, site, change, span, .. }) = (self.survey, proposal);
        if !matches!(change, Change::Insertion | Change::Alternative)
            || !site.is_in_loop(survey.body(*owner))
        {
            return Vec::new();
        }
        let test = |phrase| {
            let uses = Vec::from_iter(survey.uses_in(std::slice::from_ref(phrase), site));
            let (first, last) = (uses.first()?.span(), uses.last()?.span());
            let between = phrase.sentence.get(first.end..last.start).filter(|_| first != last)?;
            let pieces = uses.first()?.pieces.start..uses.last()?.pieces.end;
            let new = &self.text[span.clone()];
            Some(survey.with(&Use { phrase, pieces }, &[new, between, new]))
        };
        survey.phrases(*owner).iter().filter_map(test).take(MOST_FAILURES).collect()
    }

    /// The ways to write a proposal, with rules and with tokens only, and by how much it is larger
    /// than it seemed.
    fn edits(&self, proposal: &Proposal) -> Asked<([Vec<Grammar>; 2], usize)> {
        let Owner::Rule(rule) = proposal.owner else {
            return Ok(([self.token_edits(proposal)?, Vec::new()], 0));
        };
        let (old, mut both, mut excess) = (self.survey.grammar, [Vec::new(), Vec::new()], None);
        for (edits, may_stand) in both.iter_mut().zip([true, false]) {
            let mut grammar = old.clone();
            let new = self.symbols(&proposal.stretch, &mut grammar, may_stand)?;
            excess.get_or_insert(parts(&new).len().saturating_sub(self.size(&proposal.stretch)));
            self.edit_rule(&mut grammar, rule, proposal, new)?;
            tidy::retire_tokens(old, &mut grammar);
            // A new keyword may be a name elsewhere.
            let mut soft = grammar.clone();
            soft.tokens[old.tokens.len()..].iter_mut().for_each(|it| it.role = Role::Contextual);
            edits.extend([grammar, soft]);
            edits.dedup();
        }
        Ok((both, excess.unwrap_or(0)))
    }

    fn edit_rule(
        &self,
        grammar: &mut Grammar,
        rule: RuleId,
        proposal: &Proposal,
        new: Expr,
    ) -> Asked {
        let (survey, mut site) = (self.survey, proposal.site.clone());
        let body = survey.body(proposal.owner);
        let ([before, ..], old) = (site.split(body), site.content(body));
        let is_nullable = matches!(new, Expr::Rule(_)) && survey.derives(&new, "");
        let edited = match (proposal.change, before.last(), &site.part) {
            (.., &Part::Operator(fixity)) => {
                levels::add(grammar, rule, fixity, new);
                return Ok(());
            }
            (Change::Insertion, Some(Expr::List { parts, .. }), _)
                if self.is_any_of(&parts[1], &new, proposal)? =>
            {
                site = Site { part: Part::Run(before.len() - 1..before.len()), ..site };
                Expr::List { parts: parts.clone(), trailing: true }
            }
            (Change::Insertion, ..) if is_nullable => new,
            (Change::Insertion, ..) => self.optional(new, proposal.span.clone(), survey.blank)?,
            (Change::Alternative, ..) if is_symbol(&old) && self.takes_in(&new, proposal) => new,
            // A grammar of format 1 stays one.
            (Change::List, ..) if !tidy::has_lists(grammar) => {
                let round = sequence([parts(&new), parts(&old)].concat());
                sequence([parts(&old), &[repeated(round, Count::Any)]].concat())
            }
            (change, ..) => changed(old, change, new),
        };
        grammar.rules[rule.0].body = site.replaced(body, &edited);
        levels::lift_operand(grammar, rule);
        Ok(())
    }

    /// Whether `new` is one of these separators, and each of the others may take its place.
    fn is_any_of(&self, separators: &Expr, new: &Expr, proposal: &Proposal) -> Asked<bool> {
        let fits = |way: &&Expr| match self.survey.literal(way) {
            Some(own) => {
                self.queries.accepts(&splice(self.text, proposal.span.clone(), &[own], ""))
            }
            None => Ok(*way == new),
        };
        Ok(ways(separators).contains(new) && ways(separators).iter().all_ok(fits)?)
    }

    /// Whether `new` is a rule that has all the phrases which are known to stand at the site.
    fn takes_in(&self, new: &Expr, proposal: &Proposal) -> bool {
        let mut uses = self.survey.uses(proposal.owner, &proposal.site).peekable();
        matches!(new, Expr::Rule(_))
            && uses.peek().is_some()
            && uses.all(|it| self.survey.derives(new, it.text()))
    }

    fn token_edits(&self, proposal: &Proposal) -> Asked<Vec<Grammar>> {
        let (Owner::Token(id), Some(regex)) = (proposal.owner, self.survey.regex(proposal.owner))
        else {
            return Ok(Vec::new());
        };
        let (mut regex, classes) = (regex.clone(), self.classes(proposal.span.clone())?);
        let old = proposal.site.content(&regex.body);
        let edited = match (proposal.change, regex.class(&old), &classes[..]) {
            (Change::Alternative, Some(own), [(new, _)]) => {
                regex.add_like(&old, &class::union([&own, new]))
            }
            (change, ..) => {
                let part = |(class, is_repeated): &(_, bool)| match regex.add(class) {
                    leaf if *is_repeated => repeated(leaf, Count::AtLeastOne),
                    leaf => leaf,
                };
                let new = sequence(classes.iter().map(part).collect());
                match change {
                    Change::Insertion => self.optional(new, proposal.span.clone(), "")?,
                    _ => changed(old, change, new),
                }
            }
        };
        Ok(regex.edits(self.survey.grammar, id, &proposal.site, &edited))
    }
}

fn changed(old: Expr, change: Change, new: Expr) -> Expr {
    match change {
        Change::Alternative => choice([ways(&old), &[new]].concat()),
        Change::Optional => repeated(old, Count::Optional),
        Change::Repeat => repeated(old, Count::AtLeastOne),
        Change::Insertion => repeated(new, Count::Optional),
        Change::List => Expr::List { parts: Box::new([old, new]), trailing: false },
    }
}

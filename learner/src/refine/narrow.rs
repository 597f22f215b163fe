//! Mends a grammar that accepts too much, by the edit that loses the fewest sentences.
//!
//! An edit must lose none that the oracle accepts. A `break` outside a loop is refused, but one in
//! a loop is not, so that difference is left and reported.

use std::collections::BTreeSet;
use std::rc::Rc;

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Count, Expr, Grammar, Role, RuleId, Sampler, TokenId};
use regex_syntax::hir::ClassUnicode;

use super::evidence::Evidence;
use super::site::{Owner, Site};
use super::survey::{Phrase, Survey, Use, splice};
use super::{characters, declarations, levels, tidy};
use crate::present::class;
use crate::present::expr::{choice, is_symbol};
use crate::query::{Asked, Queries, Search};

/// How many samples measure what an edit loses.
const SAMPLES: usize = 200;
/// The most edits that are compared.
const EDITS: usize = 60;
/// How many lost samples, and how many lost sentences with the phrase elsewhere, are asked about.
const LOST_SAMPLES: usize = 12;
const TRANSPLANTS: usize = 100;

/// A grammar that rejects `text`, which is short.
pub fn narrow(survey: &Survey, evidence: &mut Evidence, text: &Rc<str>) -> Asked<Option<Checked>> {
    let (phrases, mut edits) = (survey.dissect(text), Vec::new());
    for phrase in &phrases {
        for edit in narrower(survey, evidence.queries, phrase)? {
            if edits.iter().all(|(known, _)| *known != edit) {
                edits.push((edit, Some(phrase)));
            }
        }
    }
    edits.truncate(EDITS);
    edits.extend(
        declarations::narrower(survey, evidence.queries, text)?.into_iter().map(|it| (it, None)),
    );

    let mut sound = Vec::new();
    for (mut edit, phrase) in edits {
        evidence.queries.poll()?;
        tidy::retire_tokens(survey.grammar, &mut edit);
        let Ok(new) = Checked::new(edit) else { continue };
        let parsers = [&survey.parser, &Interpreter::new(&new)];
        if !parsers[1].accepts(text) && evidence.is_kept(parsers, true) {
            sound.push((new, phrase));
        }
    }
    let mut sampler = Sampler::new(survey.checked, 0);
    let count = if sound.is_empty() { 0 } else { SAMPLES };
    let mut samples = Vec::from_iter((0..count).map_while(|_| sampler.sample()));
    samples.sort_by_key(String::len);
    sound.sort_by_cached_key(|(new, _)| {
        let parser = Interpreter::new(new);
        samples.iter().filter(|it| !parser.accepts(it)).count()
    });
    for (new, phrase) in sound {
        let parser = Interpreter::new(&new);
        let is_lost = |text: &String| !parser.accepts(text) && survey.parser.accepts(text);
        let moved = phrase.iter().flat_map(|it| transplants(survey, it));
        let lost = samples.iter().filter(|it| is_lost(it)).take(LOST_SAMPLES).cloned();
        let lost = lost.chain(moved.filter(is_lost).take(TRANSPLANTS));
        if evidence.is_kept([&survey.parser, &parser], true)
            && !Vec::from_iter(lost)
                .iter()
                .any_ok(|it| Ok(evidence.queries.accepts(it)? && evidence.test(it)?))?
        {
            return Ok(Some(new));
        }
    }
    Ok(None)
}

/// Accepted sentences with `phrase` beside or in the place of another of its kind. All names are
/// made one, in case the phrase must refer to something.
fn transplants<'a>(survey: &'a Survey, phrase: &'a Phrase) -> impl Iterator<Item = String> {
    let mut seen = BTreeSet::new();
    let texts = survey.phrases(phrase.owner).iter().flat_map(move |host| {
        let whole = Use { phrase: host, pieces: 0..host.pieces.len() };
        let beside = [phrase.text(), host.text()];
        let [instead, beside] = [1, 2].map(|count| survey.with(&whole, &beside[..count]));
        [plain(survey, &instead), plain(survey, &beside), instead]
    });
    texts.filter(move |text| seen.insert(text.clone()))
}

/// A sentence with each token spelled as the first of its kind is.
fn plain(survey: &Survey, text: &str) -> String {
    let Ok(tree) = survey.parser.parse(text) else { return text.to_owned() };
    tree.root().tokens().rfold(text.to_owned(), |text, token| {
        let first = tree.root().tokens().find(|it| it.kind() == token.kind()).unwrap_or(token);
        splice(&text, token.span(), &[first.text()], "")
    })
}

/// The edits of one body that do away with `phrase` and with none that is accepted.
fn narrower(survey: &Survey, queries: &Queries, phrase: &Phrase) -> Asked<Vec<Grammar>> {
    let (owner, body, mut edits) = (phrase.owner, survey.body(phrase.owner), Vec::new());
    let with_body = |rule: RuleId, body| {
        let mut grammar = survey.grammar.clone();
        grammar.rules[rule.0].body = body;
        grammar
    };
    let separates = |new: &Expr| {
        !survey.chart(phrase).matches(new)
            && survey.phrases(owner).iter().all(|it| survey.chart(it).matches(new))
    };
    if let (Owner::Rule(rule), Expr::Operators(table)) = (owner, body) {
        let is_used = |it: &Expr| !survey.chart(phrase).inside(it).is_empty();
        let bodies = levels::without_each(table, is_used).into_iter().filter(separates);
        edits.extend(bodies.map(|body| with_body(rule, body)));
    }
    for site in Site::all(body).into_iter().filter(|it| it.split(body)[1].len() == 1) {
        let own = Vec::from_iter(survey.uses_in(std::slice::from_ref(phrase), &site));
        let old = site.content(body);
        let mut smaller = if own.is_empty() { continue } else { smaller(&old) };
        // A sentence may use a lone keyword by accident, where the oracle reads a name.
        let is_lone = phrase.kinds.len() == 1 && phrase.kinds[0].token().is_some();
        smaller.retain(|new| {
            let new = site.replaced(body, new);
            if is_lone { !survey.chart(phrase).matches(&new) } else { separates(&new) }
        });
        match (owner, survey.regex(owner)) {
            (Owner::Rule(rule), _) => {
                smaller.extend(other_symbols(survey, owner, &site, &own));
                edits.extend(smaller.iter().map(|it| with_body(rule, site.replaced(body, it))));
            }
            (Owner::Token(id), Some(regex)) => {
                let mut regex = regex.clone();
                for place in own.iter().filter(|_| is_symbol(&old)) {
                    let left = fewer_characters(survey, queries, &site, place)?;
                    smaller.extend(left.map(|class| regex.add_like(&old, &class)));
                }
                edits.extend(
                    smaller.iter().flat_map(|it| regex.edits(survey.grammar, id, &site, it)),
                );
            }
            (_, None) => {}
        }
    }
    Ok(edits)
}

/// The expressions that match less than `expr`, by one step at its top.
fn smaller(expr: &Expr) -> Vec<Expr> {
    match expr {
        Expr::Choice(ways) => {
            (0..ways.len()).map(|at| choice([&ways[..at], &ways[at + 1..]].concat())).collect()
        }
        &Expr::Repeat { ref body, count, greedy } => {
            let with = |count| Expr::Repeat { body: body.clone(), count, greedy };
            let nothing = Expr::Sequence(Vec::new());
            match count {
                Count::Optional => vec![nothing, (**body).clone()],
                Count::Any => vec![nothing, with(Count::AtLeastOne), with(Count::Optional)],
                Count::AtLeastOne => vec![(**body).clone()],
            }
        }
        Expr::List { parts, trailing: true } => {
            vec![Expr::List { parts: parts.clone(), trailing: false }, parts[0].clone()]
        }
        Expr::List { parts, .. } => vec![parts[0].clone()],
        _ => Vec::new(),
    }
}

/// The symbols that derive all that is accepted at the site of another, but not its `own` uses.
fn other_symbols(survey: &Survey, owner: Owner, site: &Site, own: &[Use]) -> Vec<Expr> {
    if !is_symbol(&site.content(survey.body(owner))) {
        return Vec::new();
    }
    let accepted = BTreeSet::from_iter(survey.uses(owner, site).map(|it| it.text()));
    let tokens = survey.grammar.tokens.iter().enumerate();
    let tokens = tokens.filter(|it| it.1.role != Role::Trivia && !it.1.pattern.is_literal());
    let rules = (0..survey.grammar.rules.len()).map(|id| Expr::Rule(RuleId(id)));
    let separates = |symbol: &Expr| {
        !accepted.is_empty()
            && accepted.iter().all(|text| survey.derives(symbol, text))
            && own.iter().any(|it| !survey.derives(symbol, it.text()))
    };
    tokens.map(|it| Expr::Token(TokenId(it.0))).chain(rules).filter(separates).collect()
}

/// What is left of a class without the characters that the oracle refuses in one place, if it takes
/// a well-tried one there.
fn fewer_characters(
    survey: &Survey,
    queries: &Queries,
    site: &Site,
    place: &Use,
) -> Asked<Option<ClassUnicode>> {
    let owner = place.phrase.owner;
    let Some(own) = survey.regex(owner).and_then(|it| it.class(&site.content(&it.body))) else {
        return Ok(None);
    };
    let tried = class::of(survey.uses(owner, site).flat_map(|it| it.text().chars()));
    let with = |c: char| survey.with(place, &[&c.to_string()]);
    let plainest = class::chars(&tried).filter(char::is_ascii_alphanumeric).take(2);
    if place.text().chars().all(|c| class::contains(&tried, c))
        || !plainest.chain(class::chars(&tried).take(1)).any_ok(|&c| queries.accepts(&with(c)))?
    {
        return Ok(None);
    }
    let refused = characters::sweep(|c| {
        let is_doubtful = class::contains(&own, c) && !class::contains(&tried, c);
        Ok(is_doubtful && survey.parser.accepts(&with(c)) && !queries.accepts(&with(c))?)
    })?;
    let refused = class::union([&refused, &class::of(place.text().chars())]);
    Ok(Some(class::without(&own, &class::without(&refused, &tried))))
}

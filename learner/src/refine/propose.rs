//! The edits after which a grammar would accept a sentence, each with its size.

use std::cmp::Reverse;
use std::ops::Range;

use ostend_grammar::{Count, Expr, RuleId, TokenId};

use super::chart::{Chart, LONGEST, Spans};
use super::missing::Missing;
use super::site::{Owner, Part, Site};
use super::survey::splice;
use crate::present::convention;
use crate::present::expr::{is_symbol, ways};

/// A larger edit would paste the sentence into the grammar.
const LARGEST: usize = 14;
/// How many characters on each side of the error a token's edit may reach.
const REACH: usize = 24;
/// What it adds to cut a token in two, to make one of several, or to change how a construct starts.
pub const UNNATURAL: usize = 3;

/// What an edit does to the content `c` of its site, given something new `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// `c | x`, or one more operator.
    Alternative,
    /// `c?`
    Optional,
    /// `c+`
    Repeat,
    /// `x?` or `x*`, in a gap.
    Insertion,
    /// `c % x`
    List,
}

/// An edit that the chart allows and the oracle has yet to bear out.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// About how many symbols it adds.
    pub cost: usize,
    pub change: Change,
    pub owner: Owner,
    pub site: Site,
    /// The pieces of the sentence that are new, if the owner is a rule.
    pub stretch: Range<usize>,
    /// The bytes of the sentence that are new.
    pub span: Range<usize>,
}

impl Missing<'_, '_, '_> {
    /// All proposals, the best last.
    pub fn proposals(&self) -> Vec<Proposal> {
        let mut all = Vec::new();
        for (id, outside) in self.outside.iter().enumerate().filter(|it| !it.1.is_empty()) {
            let measure = |it: &Range<usize>| {
                (self.size(it) + UNNATURAL * usize::from(self.cuts_a_token(it)), self.span(it))
            };
            self.propose(Owner::Rule(RuleId(id)), &self.chart, outside, &measure, &mut all);
        }
        for (id, regex) in self.survey.regexes.iter().enumerate() {
            let (Some(regex), owner) = (regex, Owner::Token(TokenId(id))) else { continue };
            for span in self.lexemes(TokenId(id)) {
                let text = &self.text[span.clone()];
                let bounds = text.char_indices().map(|it| span.start + it.0).chain([span.end]);
                let (bounds, chart) = (Vec::from_iter(bounds), regex.chart(text));
                let mut gaps =
                    self.pieces.iter().filter(|it| !it.is_joined).map(|it| it.span.start);
                let price =
                    UNNATURAL * usize::from(gaps.any(|at| span.start < at && at < span.end));
                let measure =
                    |it: &Range<usize>| (it.len() + price, bounds[it.start]..bounds[it.end]);
                self.propose(owner, &chart, &chart.whole(), &measure, &mut all);
            }
        }
        // What fits each item of a list is no property of its last one.
        let is_single = |it: &Proposal| {
            it.change == Change::Insertion && !it.site.is_in_loop(self.survey.body(it.owner))
        };
        all.sort_by_cached_key(|it| (it.cost, it.change, self.remoteness(it), is_single(it)));
        all.reverse();
        all
    }

    /// The stretches near the error that the sentence would parse with, were they such a token.
    fn lexemes(&self, id: TokenId) -> Vec<Range<usize>> {
        let (survey, text, mut found) = (self.survey, self.text, Vec::new());
        let texts = survey.texts(Owner::Token(id));
        let witness = if texts.contains(&" ") { Some(&" ") } else { texts.first() };
        for span in self.spans_near_error() {
            let own = &text[span.clone()];
            let fits = |witness: &&str| {
                survey.parser.accepts(&splice(text, span.clone(), &[witness], survey.blank))
            };
            let is_new = own.chars().count() <= LONGEST && !survey.derives(&Expr::Token(id), own);
            found.extend((is_new && witness.is_some_and(fits)).then_some(span.clone()));
        }
        found
    }

    /// The stretches of bytes that start shortly before the first error, and split no word.
    pub fn spans_near_error(&self) -> Vec<Range<usize>> {
        let text = self.text;
        let error = self.survey.parser.validate(text).err().map_or(0, |it| it.span().start);
        let is_alphabetic = char::is_alphabetic;
        let is_bound = |&at: &usize| {
            text.is_char_boundary(at)
                && !(text[..at].ends_with(is_alphabetic) && text[at..].starts_with(is_alphabetic))
        };
        let bounds = error.saturating_sub(REACH)..=text.len().min(error + REACH);
        let bounds = Vec::from_iter(bounds.filter(is_bound));
        let starts = bounds.iter().filter(|&&start| start <= error);
        let spans = starts.flat_map(|&start| bounds.iter().map(move |&end| start..end));
        spans.filter(|span| span.start < span.end).collect()
    }

    /// Adds the edits of one body. `measure` gives the size and the bytes of a stretch.
    fn propose(
        &self,
        owner: Owner,
        chart: &Chart,
        outside: &Spans,
        measure: &impl Fn(&Range<usize>) -> (usize, Range<usize>),
        all: &mut Vec<Proposal>,
    ) {
        let (body, is_rule) = (self.survey.body(owner), matches!(owner, Owner::Rule(_)));
        for site in Site::all(body) {
            let wanted = chart.outside(body, outside.clone(), &site);
            if wanted.is_empty() {
                continue;
            }
            let ([before, run, after], parent) = (site.split(body), site.parent(body));
            let (inside, known) = (chart.inside(&site.content(body)), all.len());
            let mut add = |change, stretch: Range<usize>, price: usize| {
                let (size, span) = if stretch.is_empty() { (0, 0..0) } else { measure(&stretch) };
                let is_same = |it: &Proposal| it.change == change && it.span == span;
                if size + price <= LARGEST && !all[known..].iter().any(is_same) {
                    let (cost, site) = (size + price, site.clone());
                    all.push(Proposal { cost, change, owner, site, stretch, span });
                }
            };
            let is_whole = before.is_empty() && after.is_empty();
            // A label names one thing, and an `operators` rule takes one symbol.
            let is_sealed =
                is_rule && matches!(parent, Some(Expr::Labelled(..) | Expr::Operators(_)));
            let is_class = self
                .survey
                .regex(owner)
                .zip(run.first())
                .is_some_and(|it| it.0.class(it.1).is_some());
            let leading =
                UNNATURAL * usize::from(is_rule && before.is_empty() && !after.is_empty());
            let (twice, extent) = (inside.clone().then(&inside), run.len().div_ceil(2));
            for stretch in wanted.iter().filter(|it| !inside.contains(it)) {
                match run {
                    _ if matches!(site.part, Part::Operator(_)) => {
                        if !stretch.is_empty() {
                            add(Change::Alternative, stretch.clone(), 0);
                        }
                        continue;
                    }
                    [] if is_sealed => {}
                    [] => add(Change::Insertion, stretch.clone(), 1 + leading),
                    _ if stretch.is_empty() && is_sealed => {}
                    _ if stretch.is_empty() => add(Change::Optional, 0..0, extent),
                    [Expr::Choice(_)] => {
                        let is_long = !is_rule && stretch.len() > 1;
                        add(Change::Alternative, stretch.clone(), 2 * usize::from(is_long))
                    }
                    [_] if is_class && stretch.len() == 1 => {
                        add(Change::Alternative, stretch.clone(), 0)
                    }
                    [Expr::Labelled(..) | Expr::Repeat { .. }] => {}
                    _ if is_whole
                        && matches!(parent, Some(Expr::Choice(_)))
                        && !run.iter().all(is_symbol) => {}
                    _ if stretch.len() == 1 => add(Change::Alternative, stretch.clone(), run.len()),
                    _ => add(Change::Alternative, stretch.clone(), run.len() + leading),
                }
                if run.is_empty() || is_sealed || stretch.is_empty() {
                    continue;
                }
                let is_loop =
                    matches!(run, [Expr::Repeat { count: Count::Any | Count::AtLeastOne, .. }]);
                if twice.contains(&stretch) && !is_loop {
                    add(Change::Repeat, 0..0, extent);
                }
                for at in (stretch.start + 1..stretch.end - 1).filter(|_| is_rule) {
                    if inside.contains(&(stretch.start..at))
                        && inside.contains(&(at + 1..stretch.end))
                    {
                        add(Change::List, at..at + 1, extent);
                    }
                }
            }
        }
    }

    /// Of equally small edits, an operator joins those of the usual precedence, and anything else
    /// the longest choice.
    fn remoteness(&self, proposal: &Proposal) -> (usize, Reverse<usize>) {
        let content = proposal.site.content(self.survey.body(proposal.owner));
        let literals = ways(&content).iter().filter_map(|it| self.survey.literal(it));
        let new = convention::rank(&self.text[proposal.span.clone()], &[]);
        let distances =
            literals.filter_map(|it| Some(convention::rank(it, &[])?.0.abs_diff(new?.0)));
        let is_rule = matches!(proposal.owner, Owner::Rule(_));
        (distances.min().filter(|_| is_rule).unwrap_or(usize::MAX), Reverse(ways(&content).len()))
    }
}

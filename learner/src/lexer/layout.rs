//! Finds out whether line ends and indentation matter.
//!
//! | the oracle | conclusion |
//! | --- | --- |
//! | takes a text with its indentation doubled, and not without it | indentation makes blocks |
//! | needs a line break, or else a certain mark | the line break stands for that mark |

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use ostend_grammar::{Role, TokenId};

use super::Lexer;
use super::context::{Context, is_word, marks};
use super::lexicon::{LineRule, Lines};
use super::matcher::Matcher;
use super::membership::Extent;
use super::tokenise::Cutting;
use crate::network::{CharState, Shape, StateId, Terminal};
use crate::present::class;
use crate::query::{Asked, Search};
use crate::tuning;

/// The text with the indentation of each line `times` over.
fn indented(text: &str, times: usize) -> String {
    let line = |it: &str| {
        let rest = it.trim_start_matches([' ', '\t']);
        it[..it.len() - rest.len()].repeat(times) + rest
    };
    text.split_inclusive('\n').map(line).collect()
}

impl Lexer<'_, '_> {
    /// Adds a token without text.
    pub(super) fn push_layout(&mut self, name: &str) -> TokenId {
        let id = self.push(Shape::nothing(), Role::Global, name);
        self.change(id, |token| token.is_layout = true);
        id
    }

    pub(super) fn set_lines(&mut self, rule: LineRule) {
        log::debug!("LINES {rule:?}");
        let end = self.lexicon.lines.as_ref().map(|it| it.end);
        let end = end.unwrap_or_else(|| self.push_layout("<nl>"));
        Rc::make_mut(&mut self.lexicon).lines = Some(Lines { end, rule });
    }

    /// Lets a CR be a blank only where it may end the lines of `text`: by itself, or before an LF.
    pub(super) fn test_lone_return(&mut self, text: &str) -> Asked {
        let blanks = TokenId(0);
        let Shape::Automaton(states) = &self.lexicon[blanks].matcher.terminal.shape else {
            return Ok(());
        };
        let (all, back) = (class::union(states[0].edges.iter().map(|it| &it.0)), class::of(['\r']));
        if states.len() > 2
            || !class::overlap(&all, &back)
            || self.tester.queries.accepts(&text.replace('\n', "\r"))?
        {
            return Ok(());
        }
        let mut edges = vec![(class::without(&all, &back), StateId(1))];
        let takes_pairs =
            self.tester.queries.accepts(&text.replace("\r\n", "\n").replace('\n', "\r\n"))?;
        edges.extend(takes_pairs.then_some((back, StateId(2))));
        let after_return = takes_pairs.then(|| (false, vec![(class::of(['\n']), StateId(1))]));
        let states = [(false, edges.clone()), (true, edges)].into_iter().chain(after_return);
        let shape = Shape::Automaton(
            states.map(|(accepting, edges)| CharState { accepting, edges }).collect(),
        );
        self.change(blanks, |token| {
            token.matcher = Matcher::new(Terminal { shape, ..token.matcher.terminal.clone() })
        });
        Ok(())
    }

    /// Whether most of the first `texts` that are indented need that, and take any width.
    pub(super) fn is_indentation_needed(&self, texts: &[&str]) -> Asked<bool> {
        let texts = texts.iter().filter(|it| indented(it, 0) != **it);
        let few = Vec::from_iter(texts.take(tuning::MARKS_TRIED));
        let accepts = |text, times| self.tester.queries.accepts(&indented(text, times));
        let needy = few.iter().filter_ok(|it| Ok(!accepts(it, 0)? && accepts(it, 2)?))?;
        Ok(3 * needy.len() > few.len())
    }

    pub(super) fn admit_indentation(&mut self) {
        let [indent, dedent] = ["<in>", "<out>"].map(|it| self.push_layout(it));
        self.set_lines(LineRule::Indented { indent, dedent, brackets: Vec::new() });
    }

    /// Finds the pairs of marks that the `texts` have equally often, and between which a line may
    /// be broken anywhere.
    pub(super) fn find_suspending_brackets(&mut self, texts: &[&str]) -> Asked {
        let rule = self.lexicon.lines.as_ref().map(|it| it.rule.clone());
        let Some(LineRule::Indented { indent, dedent, .. }) = rule else { return Ok(()) };
        let cuttings = Vec::from_iter(texts.iter().map(|it| self.cut(it).0));
        let ids = Vec::from_iter(marks().filter_map(|it| self.find_literal(&it.to_string())));
        let pairs = ids.iter().flat_map(|&open| ids.iter().map(move |&close| [open, close]));
        let brackets = pairs.filter(|it| it[0] != it[1]).filter_ok(|&[open, close]| {
            let is_balanced = |ids: &[TokenId]| {
                let step = |depth: usize, &id| {
                    (depth + usize::from(id == open)).checked_sub(usize::from(id == close))
                };
                ids.iter().try_fold(0, step) == Some(0)
            };
            let mut users = cuttings.iter().filter_map(|it| {
                Some((it.text, it.words[it.loose.iter().position(|&it| it == open)?].span.end))
            });
            let odd = cuttings.iter().filter(|it| !is_balanced(&it.loose)).count();
            let is_pair = odd <= users.clone().count() / tuning::SENTENCES_PER_ODD_ONE;
            let place = users.next().filter(|_| is_pair);
            place.into_iter().any_ok(|&(text, at)| self.tester.takes(text, at, "\n"))
        })?;
        self.set_lines(LineRule::Indented { indent, dedent, brackets });
        Ok(())
    }

    /// The mark that may take the place of a line break that no blank may, and may also end the
    /// text. An operator may do only the first.
    pub(super) fn mark_for_break(&self, text: &str, gap: Range<usize>) -> Asked<Option<String>> {
        let (tester, context) = (self.tester, Context::of(text, gap.clone()));
        if !text[gap.clone()].contains('\n')
            || tester.fits(&context, &[" "])?
            || tester.is_free(text, gap.start)?
        {
            return Ok(None);
        }
        let mut marks = Vec::from_iter(marks().map(|it| format!(" {it} ")));
        let count =
            |mark: &str| self.examples.iter().map(|it| it.matches(mark).count()).sum::<usize>();
        marks.sort_by_key(|it| Reverse(count(it.trim())));
        let mark = marks.into_iter().find_ok(|mark| {
            Ok(tester.fits(&context, &[mark])?
                && tester.takes(text, text.trim_end().len(), mark)?
                && !tester.fits(&context, &[mark, tester.junk, "\n"])?)
        })?;
        Ok(mark.map(|it| it.trim().to_owned()))
    }

    /// Decides whether a line break stands for its mark even where the next line could go on. Then
    /// it may not come before a mark that can follow a line's end and cannot start a line.
    pub(super) fn test_eagerness(&mut self, texts: &[&str]) -> Asked {
        let Some((mark, _)) = self.lexicon.implied_mark() else { return Ok(()) };
        let (tester, spelled) = (self.tester, self.lexicon[mark].witness.text(0));
        let (mut lasts, mut kinds, mut places) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for Cutting { text, words, loose, .. } in texts.iter().map(|it| self.cut(it).0) {
            for (pair, ids) in words.windows(2).zip(loose.windows(2)) {
                let is_mark =
                    self.lexicon[ids[1]].matcher.literal().is_some_and(|it| !it.contains(is_word));
                if self.lexicon.line_break(&text[pair[0].span.end..pair[1].span.start]).is_some() {
                    lasts.insert(ids[0]);
                } else if is_mark && lasts.contains(&ids[0]) && kinds.insert(ids[1]) {
                    places.push((text, pair[0].span.end));
                }
            }
        }
        // A line may end there, and what follows cannot start one.
        let places = places.into_iter().filter_ok(|&(text, at)| {
            let rest = text[at..].find('\n').map_or("", |it| &text[at + it..]);
            Ok(!tester.takes(text, at, &spelled)?
                && tester.queries.accepts(&[&text[..at], &spelled, rest].concat())?)
        })?;
        let refused = places.iter().filter_ok(|&&(text, at)| Ok(!tester.takes(text, at, "\n")?))?;
        if !places.is_empty() {
            self.set_lines(LineRule::StandsFor {
                mark,
                is_eager: 2 * refused.len() > places.len(),
            });
        }
        Ok(())
    }

    /// Such a mark for a language that takes a line break at many boundaries, but not at all.
    pub(super) fn find_mark_for_breaks(&self, texts: &[&str]) -> Asked<Option<String>> {
        if !self.is_ample || self.spacing.share_taking(self.tester, "\n")? < tuning::LEAST_BREAKING
        {
            return Ok(None);
        }
        let last_breaks = texts.iter().filter_map(|&text| {
            let at = text.trim_end().rfind("\n\n")?;
            Some((text, at..at + 2))
        });
        for (text, gap) in last_breaks.take(tuning::MARKS_TRIED) {
            if let Some(mark) = self.mark_for_break(text, gap)? {
                return Ok(Some(mark));
            }
        }
        Ok(None)
    }

    /// Makes trivia of `mark` and a line break, if together they may stand wherever a blank may and
    /// the mark alone may not. Returns whether it has.
    pub(super) fn admit_continuation(&mut self, mark: char) -> Asked<bool> {
        let (tester, spacing) = (self.tester, &self.spacing);
        if !self.lexicon[TokenId(0)].matcher.matches("\n")
            || !spacing.is_trivia(tester, &format!("{mark}\n"))?
            || spacing.is_line_trivia(tester, &format!("{mark}{}", tester.junk))?
            || spacing.is_trivia(tester, &mark.to_string())?
        {
            return Ok(false);
        }
        let state = |edges: &[(char, usize)]| CharState {
            accepting: edges.is_empty(),
            edges: edges.iter().map(|&(c, to)| (class::of([c]), StateId(to))).collect(),
        };
        let breaks = [('\n', 3), ('\r', 2)];
        let states = [&[(mark, 1)], &breaks[..], &breaks[..1], &[]].map(state);
        self.push(Shape::Automaton(states.into()), Role::Trivia, &format!("{mark}\n"));
        Ok(true)
    }

    /// Tries whether a mark that continues a line does so in a comment too.
    pub(super) fn continue_comments(&mut self) -> Asked {
        let trivia = Vec::from_iter(
            self.lexicon.ids().filter(|&id| self.lexicon[id].role() == Role::Trivia),
        );
        let witness = |id: &TokenId| self.lexicon[*id].witness.text(0);
        let carriers = Vec::from_iter(
            trivia.iter().map(witness).filter(|it| it.len() == 2 && it.ends_with('\n')),
        );
        let comments = trivia.iter().filter(|&&id| self.extent(id) == Some(Extent::Open));
        let texts = comments
            .flat_map(|id| carriers.iter().map(move |it| (*id, format!("{}{it}q", witness(id)))));
        Vec::from_iter(texts).into_iter().try_for_each(|(id, text)| self.correct_type(id, &text))
    }
}

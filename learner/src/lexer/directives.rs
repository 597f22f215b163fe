//! Lines that a mark and a word lead, as `# define` does, in a language whose other lines may be
//! broken anywhere.
//!
//! No line break may part the two, so they are one token. The rest of the line may be free text,
//! and its end is a token.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ostend_grammar::{Role, TokenId};
use regex_syntax::hir::ClassUnicode;

use super::Lexer;
use super::context::{Context, is_mark, is_word, marks, word_characters};
use super::lexicon::LineRule;
use super::matcher::Matcher;
use super::membership::Extent;
use super::token_type::explore;
use super::tokenise::Cutting;
use crate::network::{Shape, Terminal};
use crate::present::class;
use crate::query::{Asked, Search};

impl Lexer<'_, '_> {
    /// The tokens that such a line must end after, if the language may have such lines.
    fn line_owners(&self) -> Option<BTreeSet<TokenId>> {
        match self.lexicon.lines.as_ref().map(|it| &it.rule) {
            None => self.lexicon[TokenId(0)].matcher.matches("\n").then(BTreeSet::new),
            Some(LineRule::After(owners)) => Some(owners.clone()),
            Some(_) => None,
        }
    }

    /// The marks that start a line before a word, each with the span of both.
    pub(super) fn leading_marks(&self, cutting: &Cutting) -> Vec<(TokenId, Range<usize>)> {
        let text = cutting.text;
        let words = cutting.words.iter().zip(&cutting.loose).filter_map(|(word, &id)| {
            let before = text[..word.span.start].trim_end_matches([' ', '\t']);
            let rest = text[word.span.end..].trim_start_matches([' ', '\t']);
            let is_leading = word.span.len() == 1
                && text[word.span.clone()].starts_with(is_mark)
                && (before.is_empty() || before.ends_with('\n'))
                && rest.starts_with(char::is_alphabetic);
            let end = || text.len() - rest.trim_start_matches(is_word).len();
            is_leading.then(|| (id, word.span.start..end()))
        });
        words.collect()
    }

    /// A mark and a word that lead a line, and are not yet one token.
    pub(super) fn find_directive(&self, cutting: &Cutting) -> Asked<Option<Range<usize>>> {
        let (text, tester, mut kinds) = (cutting.text, self.tester, BTreeSet::new());
        if self.line_owners().is_none() {
            return Ok(None);
        }
        let mut leaders = self.leading_marks(cutting);
        leaders.retain(|it| !self.seen.leaders.contains(&it.0) && kinds.insert(it.0));
        leaders.into_iter().map(|it| it.1).find_ok(|span| {
            Ok(!tester.takes(text, span.start + 1, "\n")?
                && tester.takes_blank(text, span.start + 1)?
                && !tester.is_free(text, span.start + 1)?)
        })
    }

    pub(super) fn admit_directive(&mut self, text: &str, span: Range<usize>) -> Asked {
        let (tester, word) = (self.tester, text[span.clone()].replace([' ', '\t'], ""));
        let id = self.literal(&word);
        self.change(id, |token| {
            token.matcher.is_padded = true;
            token.matcher.terminal.not_before = word_characters();
        });
        // A line of its own before this one shows what may follow the word.
        let pieces = [&text[..span.start], &word, " ", "\n", &text[span.start..]];
        let own = Context { pieces: vec![pieces[..3].concat(), pieces[3..].concat()] };
        if tester.fits(&own, &["q", tester.junk])? {
            self.admit_rest_of_line(id, &own)?;
        }
        let mut owners = self.line_owners().unwrap_or_default();
        owners.insert(id);
        self.set_lines(LineRule::After(owners));
        Ok(())
    }

    /// Lets free text follow the token `id`, as it may in `context`.
    fn admit_rest_of_line(&mut self, id: TokenId, context: &Context) -> Asked {
        let tester = self.tester;
        let first = match tester.fits(context, &[tester.junk])? {
            true => class::range('!', char::MAX),
            false => class::of(('A'..='z').filter(|&c| is_word(c))),
        };
        let carries = |it: &char| tester.fits(context, &[&format!("q q{it}\n"), tester.junk]);
        let known = self.rests.iter().find(|it| it.1.first == first).map(|it| *it.0);
        let rest = match known {
            Some(rest) => rest,
            None => {
                let carriers = marks().filter_ok(carries)?;
                let rest = self.push(Shape::Automaton(Vec::new()), Role::Global, "q q");
                self.rests.insert(rest, Rest { first, carriers });
                rest
            }
        };
        self.change(rest, |token| {
            token.gate.get_or_insert_default().insert(Some(id));
            token.separator = "\n";
        });
        self.shape_rests();
        Ok(())
    }

    /// Gives each rest of a line its automaton, which ends before a comment that may span lines.
    pub(super) fn shape_rests(&mut self) {
        let is_comment = |id: TokenId| {
            self.lexicon[id].role() == Role::Trivia && self.extent(id) == Some(Extent::Closed)
        };
        let comment = self.types.iter().find(|it| is_comment(*it.0));
        let stop =
            Vec::from_iter(comment.into_iter().flat_map(|it| it.1.definition.opener.chars()));
        for (id, rest) in self.rests.clone() {
            self.change(id, |token| {
                let terminal = token.matcher.terminal.clone();
                token.matcher = Matcher::new(Terminal { shape: rest.shape(&stop), ..terminal });
            });
        }
    }
}

/// Free text up to the end of a line.
#[derive(Clone, Debug)]
pub(super) struct Rest {
    first: ClassUnicode,
    /// The marks that carry it over a line break.
    carriers: Vec<char>,
}

impl Rest {
    /// Its automaton, for texts that do not hold `stop` and do not end in a part of that.
    fn shape(&self, stop: &[char]) -> Shape {
        // Whether a line break may follow, and how much of `stop` has been read.
        let step = |&place: &Option<(bool, usize)>| {
            let (is_carried, matched) = place.unwrap_or_default();
            let mut plain = match place {
                None => self.first.clone(),
                Some(_) => class::union([&class::range(' ', char::MAX), &class::of(['\t'])]),
            };
            let after = |&c: &char| {
                let is_next = |at: usize| (stop.get(at) == Some(&c)).then_some(at + 1);
                (c, (self.carriers.contains(&c), is_next(matched).or(is_next(0)).unwrap_or(0)))
            };
            let mut special = BTreeMap::from_iter(self.carriers.iter().chain(stop).map(after));
            special.retain(|&c, _| class::contains(&plain, c));
            plain.difference(&class::of(special.keys().copied()));
            special.retain(|_, next| stop.is_empty() || next.1 < stop.len());
            special
                .extend([('\n', (false, 0)), ('\r', (true, 0))].into_iter().filter(|_| is_carried));
            let edges = special.into_iter().map(|(c, next)| (class::of([c]), Some(next)));
            (place == Some((false, 0)), edges.chain([(plain, Some((false, 0)))]).collect())
        };
        Shape::Automaton(explore(None, step))
    }
}

//! Reads the right-hand side of a rule.

use std::ops::Range;

use super::{Reader, Result};
use crate::limits::Limit;
use crate::notation::lex::Word;
use crate::tagged::Tagged;
use crate::{Count, ErrorKind, Expr, TokenId, limits};

/// An expression, with the span of each of its parts.
pub(super) type Spanned = Tagged<Range<usize>>;

impl Reader<'_> {
    pub(super) fn body(&mut self) -> Result<Expr> {
        let body = if self.is_at_operators() { self.operators()? } else { self.choice(0)? };
        self.spans.exprs.extend(body.tags);
        Ok(body.expr)
    }

    fn choice(&mut self, depth: usize) -> Result<Spanned> {
        self.eat('|')?;
        let start = self.span.start;
        let mut alternatives = vec![self.sequence(depth)?];
        while self.eat('|')? {
            alternatives.push(self.sequence(depth)?);
        }
        Ok(Spanned::join(alternatives, start..self.end, Expr::Choice))
    }

    fn sequence(&mut self, depth: usize) -> Result<Spanned> {
        let start = self.span.start;
        let mut parts = vec![self.list(depth)?];
        while !matches!(self.word, Word::End | Word::Punctuation('|' | ')' | ';' | '=')) {
            parts.push(self.list(depth)?);
        }
        Ok(Spanned::join(parts, start..self.end, Expr::Sequence))
    }

    /// `item % separator`, `item %% separator`, or just the item.
    fn list(&mut self, depth: usize) -> Result<Spanned> {
        let start = self.span.start;
        let item = self.part(depth)?;
        if !self.eat('%')? {
            return Ok(item);
        }
        let trailing = self.eat('%')?;
        let parts = vec![item, self.part(depth)?];
        Ok(Spanned::around(parts, start..self.end, |mut parts| Expr::List {
            parts: Box::new([parts.remove(0), parts.remove(0)]),
            trailing,
        }))
    }

    /// `label:atom*!`, where all but the atom may be missing.
    fn part(&mut self, depth: usize) -> Result<Spanned> {
        let start = self.span.start;
        let word = self.word.clone();
        let mut part = self.atom(depth)?;
        if let Word::Name(label) = word
            && self.eat(':')?
        {
            self.mentions.pop();
            let body = self.atom(depth)?;
            part = body.wrap(start..self.end, |body| Expr::Labelled(label.to_owned(), body));
        }
        let count = match self.word {
            Word::Punctuation('?') => Count::Optional,
            Word::Punctuation('*') => Count::Any,
            Word::Punctuation('+') => Count::AtLeastOne,
            _ => return Ok(part),
        };
        self.advance()?;
        let greedy = self.eat('!')?;
        Ok(part.wrap(start..self.end, |body| Expr::Repeat { body, count, greedy }))
    }

    fn atom(&mut self, depth: usize) -> Result<Spanned> {
        let start = self.span.start;
        let is_mark = self.eat('&')?;
        if !is_mark && self.word != Word::Punctuation('(') {
            return self.leaf();
        }
        self.open_group(depth)?;
        let group = if self.word == Word::Punctuation(')') {
            Spanned::leaf(Expr::Sequence(Vec::new()), start..self.span.end)
        } else {
            self.choice(depth + 1)?
        };
        self.expect(')')?;
        Ok(if is_mark { group.wrap(start..self.end, Expr::Ahead) } else { group })
    }

    fn open_group(&mut self, depth: usize) -> Result<()> {
        if depth == limits::NESTING {
            let message = Limit::Nesting.to_string();
            return Err(self.error(ErrorKind::Limit, message, self.span.clone()));
        }
        self.expect('(')
    }

    fn leaf(&mut self) -> Result<Spanned> {
        let span = self.span.clone();
        if self.eat('$')? {
            let label = self.name("a label")?.0.to_owned();
            return Ok(Spanned::leaf(Expr::Echo(label), span.start..self.end));
        }
        self.symbol("a name, a literal, a regex or `(`")
    }

    /// A token or a rule.
    pub(super) fn symbol(&mut self, wanted: &str) -> Result<Spanned> {
        let span = self.span.clone();
        let mention = self.mention(wanted)?;
        if self.mentions.len() == limits::NODES {
            let message = Limit::Nodes.to_string();
            return Err(self.error(ErrorKind::Limit, message, span));
        }
        self.mentions.push((mention, span.clone()));
        Ok(Spanned::leaf(Expr::Token(TokenId(self.mentions.len() - 1)), span))
    }
}

//! Reads the body of an `operators` rule.

use super::expr::Spanned;
use super::{Reader, Result};
use crate::notation::FIXITIES;
use crate::notation::lex::Word;
use crate::{Expr, Fixity, Operators};

impl Reader<'_> {
    /// Only the `{` tells, since `assumed` and `operators` can also name rules.
    pub(super) fn is_at_operators(&self) -> bool {
        let words = [self.word.clone()].into_iter().chain(self.lexer.ahead());
        let mut words = words.skip(usize::from(self.word == Word::Name("assumed")));
        words.next() == Some(Word::Name("operators"))
            && words.nth(1) == Some(Word::Punctuation('{'))
    }

    pub(super) fn operators(&mut self) -> Result<Spanned> {
        let start = self.span.start;
        let assumed = self.eat_word(&Word::Name("assumed"))?;
        self.keyword("operators")?;
        let mut symbols = vec![self.symbol("a token or a rule")?];
        self.expect('{')?;
        let mut levels = Vec::new();
        while levels.is_empty() || !self.eat('}')? {
            let (fixity, before) = (self.fixity()?, symbols.len());
            while symbols.len() == before
                || !(self.word == Word::Punctuation('}') || self.eat(';')?)
            {
                symbols.push(self.symbol("an operator, which is one token or one rule")?);
            }
            levels.push((fixity, symbols.len() - before));
        }
        let greedy = self.eat('!')?;
        Ok(Spanned::around(symbols, start..self.end, |mut symbols| {
            let mut rest = symbols.split_off(1).into_iter();
            let level = |(fixity, count)| (fixity, rest.by_ref().take(count).collect());
            let mut table = Operators::new(symbols.remove(0), levels.into_iter().map(level));
            (table.greedy, table.assumed) = (greedy, assumed);
            Expr::Operators(Box::new(table))
        }))
    }

    fn fixity(&mut self) -> Result<Fixity> {
        let found = FIXITIES.iter().find(|it| self.word == Word::Name(it.1));
        let wanted = "`left`, `right`, `none`, `prefix` or `postfix`";
        let &(fixity, _) = found.ok_or_else(|| self.expected(wanted))?;
        self.advance()?;
        Ok(fixity)
    }
}

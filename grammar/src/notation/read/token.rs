//! Reads the declarations of tokens, with their patterns and guards.

use std::ops::Range;

use super::{Declared, Named, Reader, Result};
use crate::limits::Limit;
use crate::notation::is_upper_name;
use crate::notation::lex::Word;
use crate::{ErrorKind, Pattern, Role, Token, limits};

impl<'t> Reader<'t> {
    /// What follows a role: a named token, or spellings that share a guard.
    pub(super) fn tokens(&mut self, role: Role) -> Result<()> {
        if matches!(self.word, Word::Name(_)) {
            return self.named_token(role);
        }
        let first = self.declared.len();
        loop {
            let span = self.span.clone();
            match self.spelling()? {
                Some(pattern) => self.declare(Token::new(pattern, role), false, span)?,
                None if self.declared.len() > first => break,
                None => return Err(self.expected("a token's name, a literal or a regex")),
            }
        }
        let guard = self.guard()?;
        self.declared[first..].iter_mut().for_each(|each| each.token.not_before = guard.clone());
        Ok(())
    }

    pub(super) fn named_token(&mut self, role: Role) -> Result<()> {
        let (name, _) = self.token_name()?;
        self.expect('=')?;
        self.declaration(Some(name), Some(role))
    }

    pub(super) fn token_name(&mut self) -> Result<Named<'t>> {
        let (name, span) = self.name("`=` or a token's name")?;
        if !is_upper_name(name) {
            let message = format!("the token name `{name}` must be in ASCII upper case");
            return Err(self.error(ErrorKind::Name, message, span));
        }
        Ok((name, span))
    }

    pub(super) fn declaration(&mut self, name: Option<&str>, role: Option<Role>) -> Result<()> {
        let start = self.span.start;
        let mut token = Token::new(self.pattern()?, role.unwrap_or(Role::Global));
        token.name = name.map(str::to_owned);
        token.not_before = self.guard()?;
        self.declare(token, role.is_none(), start..self.end)
    }

    fn declare(&mut self, token: Token, has_default_role: bool, span: Range<usize>) -> Result<()> {
        if self.declared.len() == limits::TOKENS {
            let message = Limit::Tokens.to_string();
            return Err(self.error(ErrorKind::Limit, message, span));
        }
        self.declared.push(Declared { token, has_default_role, span });
        Ok(())
    }

    fn pattern(&mut self) -> Result<Pattern> {
        if self.eat_word(&Word::Name("nested"))? {
            let open = self.text()?;
            self.keyword("to")?;
            return Ok(Pattern::Nested { open, close: self.text()? });
        }
        if self.eat_word(&Word::Name("counted"))? {
            let (open, fill) = self.counted_delimiter(None)?;
            self.keyword("to")?;
            return Ok(Pattern::Counted {
                open,
                fill,
                close: self.counted_delimiter(Some(fill))?.0,
            });
        }
        if let Some(layout) = self.layout()? {
            return Ok(Pattern::Layout(layout));
        }
        let wanted = "a literal, a regex, `nested`, `counted`, `line end`, `indent` or `dedent`";
        self.spelling()?.ok_or_else(|| self.expected(wanted))
    }

    fn counted_delimiter(&mut self, known: Option<char>) -> Result<((String, String), char)> {
        let before = self.text()?;
        let span = self.span.clone();
        let fill = self.text()?.parse().ok().filter(|&fill| known.is_none_or(|it| it == fill));
        let message = "both delimiters must count the same single character";
        let fill = fill.ok_or_else(|| self.error(ErrorKind::Syntax, message, span))?;
        self.expect('*')?;
        Ok(((before, self.text()?), fill))
    }

    /// A literal or a regex, if one is next.
    pub(super) fn spelling(&mut self) -> Result<Option<Pattern>> {
        let pattern = match self.word.clone() {
            Word::Literal { text, any_case } => Pattern::Literal { text, any_case },
            Word::Regex(regex) => Pattern::Regex(regex),
            _ => return Ok(None),
        };
        self.advance()?;
        Ok(Some(pattern))
    }

    fn guard(&mut self) -> Result<Option<String>> {
        if !self.eat('!')? {
            return Ok(None);
        }
        let Word::Regex(class) = self.word.clone() else {
            return Err(self.expected("a character class such as /[a-z]/"));
        };
        self.advance()?;
        Ok(Some(class))
    }
}

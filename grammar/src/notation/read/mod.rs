//! Reads a grammar file, item by item.

mod expr;
mod fragment;
mod layout;
mod operators;
mod resolve;
mod restriction;

use std::ops::Range;

use self::resolve::Mention;
use self::restriction::{Named, Only};
use super::lex::{Lexer, Word};
use super::{ItemSpan, Spans, is_lower_name, is_upper_name, with_line_feeds};
use crate::escape::escape_comment;
use crate::{Caveat, ErrorKind, Grammar, GrammarError, Pattern, Role, Rule, Token, limits};

type Result<T> = std::result::Result<T, GrammarError>;

impl Grammar {
    /// Reads the text of a `.ostend` file. [`Checked::read`](crate::Checked::read) also checks it.
    pub fn read(text: &str) -> Result<Grammar> {
        Ok(read(&with_line_feeds(text))?.0)
    }
}

/// Reads a text whose lines end in LF.
pub(crate) fn read(text: &str) -> Result<(Grammar, Spans)> {
    if text.len() > limits::FILE_BYTES {
        let message = format!("a grammar may have at most {} bytes", limits::FILE_BYTES);
        return Err(GrammarError::new(ErrorKind::Limit, message));
    }
    let mut lexer = Lexer::new(text)?;
    let (word, span) = lexer.next()?;
    let mut reader = Reader {
        text,
        lexer,
        word,
        span,
        end: 0,
        grammar: Grammar::default(),
        spans: Spans::default(),
        default_role: Role::Global,
        declared: Vec::new(),
        mentions: Vec::new(),
        restrictions: Vec::new(),
        unchecked: Vec::new(),
    };
    reader.heading();
    while reader.word != Word::End {
        reader.item()?;
    }
    let last = reader.take_comments(text.len());
    reader.grammar.comments.extend(last);
    reader.expand_fragments()?;
    reader.resolve()
}

struct Reader<'t> {
    text: &'t str,
    lexer: Lexer<'t>,
    /// The next word.
    word: Word<'t>,
    span: Range<usize>,
    /// The end of the word before it.
    end: usize,
    /// Until names are resolved, each `Expr::Token` holds a position in `mentions`.
    grammar: Grammar,
    spans: Spans,
    default_role: Role,
    declared: Vec<Declared>,
    mentions: Vec<(Mention<'t>, Range<usize>)>,
    restrictions: Vec<Only<'t>>,
    unchecked: Vec<Named<'t>>,
}

/// A token declaration.
struct Declared {
    token: Token,
    /// Its role is the default, which a later line may yet set.
    has_default_role: bool,
    span: Range<usize>,
}

impl<'t> Reader<'t> {
    /// Comments that a blank line parts from the first item belong to the whole file.
    fn heading(&mut self) {
        let mut start = self.span.start;
        for comment in self.lexer.comments.iter().rev() {
            let parted = self.text[comment.span.end..start].matches('\n').count() > 1;
            let before = self.text[..comment.span.start].trim_end_matches([' ', '\t']);
            if parted || !before.ends_with('\n') {
                break;
            }
            start = comment.span.start;
        }
        self.grammar.comments = self.take_comments(start);
    }

    fn item(&mut self) -> Result<()> {
        let (name, span) = self.name("a rule or a token declaration")?;
        let start = span.start;
        let (rules, declared) = (self.grammar.rules.len(), self.declared.len());
        let fragments = self.grammar.fragments.len();
        match name {
            "skip" if self.eat('=')? => self.declaration(None, Some(Role::Trivia))?,
            _ if self.eat('=')? => self.definition(name, span)?,
            "skip" => self.named_token(Role::Trivia)?,
            "global" | "reserved" => self.tokens(Role::Global)?,
            "contextual" => self.tokens(Role::Contextual)?,
            "default" => {
                self.keyword("contextual")?;
                self.default_role = Role::Contextual;
            }
            "fragment" => self.fragment()?,
            "tight" => self.tight()?,
            "only" => self.only()?,
            "unchecked" => self.unchecked()?,
            "inexact" => self.caveat(Caveat::Inexact)?,
            "reject" => self.caveat(Caveat::Reject)?,
            _ => return Err(self.expected("`=`")),
        }
        self.expect(';')?;

        let gap = &self.text[self.end..self.span.start];
        let rest_of_line = &gap[..gap.find('\n').unwrap_or(gap.len())];
        let above = self.lexer.comments.first().map_or(start, |it| it.span.start.min(start));
        let whole = above..self.end + rest_of_line.trim_end().len();
        self.spans.items.push(ItemSpan { words: start..self.end, whole });
        let comments = self.take_comments(self.end + rest_of_line.len());
        match (self.grammar.rules.get_mut(rules), self.declared.get_mut(declared)) {
            (Some(rule), _) => rule.comments = comments,
            (_, Some(declared)) => declared.token.comments = comments,
            _ => match self.grammar.fragments.get_mut(fragments) {
                Some(fragment) => fragment.comments = comments,
                None => self.grammar.comments.extend(comments),
            },
        }
        Ok(())
    }

    fn definition(&mut self, name: &str, span: Range<usize>) -> Result<()> {
        if is_upper_name(name) {
            return self.declaration(Some(name), None);
        }
        if !is_lower_name(name) {
            let message = format!(
                "`{name}` must be in ASCII lower case for a rule, or in upper case for a token"
            );
            return Err(self.error(ErrorKind::Name, message, span));
        }
        let body = self.body()?;
        self.grammar.rules.push(Rule { name: name.to_owned(), comments: Vec::new(), body });
        self.spans.rules.push(span);
        Ok(())
    }

    /// What follows a role: a named token, or spellings that share a guard.
    fn tokens(&mut self, role: Role) -> Result<()> {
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

    fn named_token(&mut self, role: Role) -> Result<()> {
        let (name, _) = self.token_name()?;
        self.expect('=')?;
        self.declaration(Some(name), Some(role))
    }

    fn token_name(&mut self) -> Result<Named<'t>> {
        let (name, span) = self.name("`=` or a token's name")?;
        if !is_upper_name(name) {
            let message = format!("the token name `{name}` must be in ASCII upper case");
            return Err(self.error(ErrorKind::Name, message, span));
        }
        Ok((name, span))
    }

    fn declaration(&mut self, name: Option<&str>, role: Option<Role>) -> Result<()> {
        let start = self.span.start;
        let mut token = Token::new(self.pattern()?, role.unwrap_or(Role::Global));
        token.name = name.map(str::to_owned);
        token.not_before = self.guard()?;
        self.declare(token, role.is_none(), start..self.end)
    }

    fn declare(&mut self, token: Token, has_default_role: bool, span: Range<usize>) -> Result<()> {
        if self.declared.len() == limits::TOKENS {
            let message = format!("a grammar may have at most {} tokens", limits::TOKENS);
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
    fn spelling(&mut self) -> Result<Option<Pattern>> {
        let pattern = match self.word.clone() {
            Word::Literal { text, any_case } => Pattern::Literal { text, any_case },
            Word::Regex(regex) => Pattern::Regex(regex),
            _ => return Ok(None),
        };
        self.advance()?;
        Ok(Some(pattern))
    }

    /// A token or a rule.
    fn mention(&mut self, wanted: &str) -> Result<Mention<'t>> {
        Ok(match self.spelling()? {
            Some(pattern) => Mention::Spelling(pattern),
            None => Mention::Name(self.name(wanted)?.0),
        })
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

    fn tight(&mut self) -> Result<()> {
        let start = self.eat_word(&Word::Name("start"))?;
        let end = self.eat_word(&Word::Name("end"))?;
        self.grammar.tight_start |= start;
        self.grammar.tight_end |= end;
        if start || end { Ok(()) } else { Err(self.expected("`start` or `end`")) }
    }

    fn caveat(&mut self, make: fn(String) -> Caveat) -> Result<()> {
        let text = self.text()?;
        self.grammar.caveats.push(make(text));
        Ok(())
    }

    fn text(&mut self) -> Result<String> {
        let Word::Literal { text, any_case: false } = self.word.clone() else {
            return Err(self.expected("text in double quotes"));
        };
        self.advance()?;
        Ok(text)
    }

    fn name(&mut self, wanted: &str) -> Result<(&'t str, Range<usize>)> {
        let (&Word::Name(name), span) = (&self.word, self.span.clone()) else {
            return Err(self.expected(wanted));
        };
        self.advance()?;
        Ok((name, span))
    }

    /// The comments not yet taken that start before `end`.
    fn take_comments(&mut self, end: usize) -> Vec<String> {
        let count = self.lexer.comments.partition_point(|comment| comment.span.start < end);
        let taken = self.lexer.comments.drain(..count);
        taken.map(|comment| escape_comment(comment.text)).collect()
    }

    fn advance(&mut self) -> Result<()> {
        self.end = self.span.end;
        (self.word, self.span) = self.lexer.next()?;
        Ok(())
    }

    fn eat_word(&mut self, word: &Word<'_>) -> Result<bool> {
        let found = self.word == *word;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn eat(&mut self, mark: char) -> Result<bool> {
        self.eat_word(&Word::Mark(mark))
    }

    fn expect(&mut self, mark: char) -> Result<()> {
        if self.eat(mark)? { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    fn keyword(&mut self, word: &str) -> Result<()> {
        let found = self.eat_word(&Word::Name(word))?;
        if found { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    fn expected(&self, wanted: &str) -> GrammarError {
        let found = match &self.word {
            Word::Name(name) => format!("`{name}`"),
            Word::Literal { .. } => "a literal".to_owned(),
            Word::Regex(_) => "a regex".to_owned(),
            Word::Mark('=') => "`=`; the item before this one may lack its `;`".to_owned(),
            Word::Mark(mark) => format!("`{mark}`"),
            Word::End => "the end of the file".to_owned(),
        };
        self.error(
            ErrorKind::Syntax,
            format!("expected {wanted}, found {found}"),
            self.span.clone(),
        )
    }

    fn error(&self, kind: ErrorKind, text: impl Into<String>, span: Range<usize>) -> GrammarError {
        GrammarError::new(kind, text).at(self.text, span, "")
    }
}

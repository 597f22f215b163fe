//! Reads a grammar file, item by item.

mod expr;
mod fragment;
mod layout;
mod operators;
mod resolve;
mod restriction;
mod token;

use std::ops::Range;

use self::resolve::Mention;
use self::restriction::{Named, Only};
use super::lex::{Lexer, Word};
use super::{ItemSpan, Spans, is_lower_name, is_upper_name, with_line_feeds};
use crate::escape::escape_comment;
use crate::{Caveat, ErrorKind, Grammar, GrammarError, Role, Rule, Token, limits};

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

    /// A token or a rule.
    fn mention(&mut self, wanted: &str) -> Result<Mention<'t>> {
        Ok(match self.spelling()? {
            Some(pattern) => Mention::Spelling(pattern),
            None => Mention::Name(self.name(wanted)?.0),
        })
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

    fn eat(&mut self, sign: char) -> Result<bool> {
        self.eat_word(&Word::Punctuation(sign))
    }

    fn expect(&mut self, sign: char) -> Result<()> {
        if self.eat(sign)? { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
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
            Word::Punctuation('=') => "`=`; the item before this one may lack its `;`".to_owned(),
            Word::Punctuation(sign) => format!("`{sign}`"),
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

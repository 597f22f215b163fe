//! Reads the place of an error from a message, in whatever form a tool gives it.
//!
//! Two experiments show the form. The line is the number that grows when empty lines are put before
//! the input, and the column the one that grows when the line is indented.

use crate::oracle::message::{Message, Reply};
use crate::oracle::{Oracle, Stop};

/// So many empty lines or blanks are added.
const PADDING: usize = 7;

/// How much after the place of an error a tool may have read before it gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookahead {
    /// The token there.
    Token,
    /// The next token too, as where `';' expected` points to the end of the one before.
    NextToken,
    /// The rest of the line.
    Line,
}

impl Lookahead {
    pub fn longer(self) -> Option<Self> {
        match self {
            Lookahead::Token => Some(Lookahead::NextToken),
            Lookahead::NextToken => Some(Lookahead::Line),
            Lookahead::Line => None,
        }
    }
}

/// Which of the numbers in the messages of one template are the line and the column.
#[derive(Clone, Copy, Debug)]
pub struct Locator {
    line: usize,
    column: Option<usize>,
}

impl Locator {
    /// Experiments on `input`, which the oracle refuses with `message`.
    pub fn find(
        oracle: &mut dyn Oracle,
        input: &str,
        message: &Message,
    ) -> Result<Option<Self>, Stop> {
        let mut moved = |at: usize, pad: &str| {
            let reply =
                Reply::to(oracle, &[&input[..at], &pad.repeat(PADDING), &input[at..]].concat())?;
            let same = reply.messages.iter().find(|it| it.template == message.template);
            let pairs = message.numbers().zip(same.into_iter().flat_map(Message::numbers));
            let moved = pairs.enumerate().filter(|(_, it)| it.1.checked_sub(it.0) == Some(PADDING));
            Ok(Vec::from_iter(moved.map(|(index, (number, _))| (number, index))))
        };
        if message.numbers().next().is_none() {
            return Ok(None);
        }
        // In `3: 'end' expected (to close 'do' at line 1)` the later place is that of the error.
        let Some((number, line)) = moved(0, "\n")?.into_iter().max() else { return Ok(None) };
        let Some((start, _)) = nth_line(input, number) else { return Ok(None) };
        let column = moved(start, " ")?.first().map(|it| it.1);
        Ok((column != Some(line)).then_some(Locator { line, column }))
    }

    /// The start of `input` that the tool has read when it gives `message`, unless that may be all.
    pub fn prefix<'t>(
        self,
        input: &'t str,
        message: &Message,
        lookahead: Lookahead,
    ) -> Option<&'t str> {
        let number = |index| message.numbers().nth(index);
        let (start, line) = nth_line(input, number(self.line)?)?;
        let blank_from = |at: usize| Some(at + input[at..].find(char::is_whitespace)?);
        let token_end = match self.column.and_then(number) {
            Some(column) => blank_from(start + line.char_indices().nth(column)?.0),
            None => echo(message).and_then(|it| Some(start + line.rfind(it)? + it.len())),
        };
        let end = match (lookahead, token_end) {
            (Lookahead::Token, Some(end)) => end,
            (Lookahead::NextToken, Some(end)) => {
                blank_from(input.len() - input[blank_from(end)?..].trim_start().len())?
            }
            _ => start + line.len(),
        };
        // One more character shows that the token ends there.
        Some(&input[..end + input[end..].chars().next()?.len_utf8()])
    }
}

/// The line with this `number`, from 1, and where it starts.
fn nth_line(input: &str, number: usize) -> Option<(usize, &str)> {
    let start: usize = input.split_inclusive('\n').take(number.checked_sub(1)?).map(str::len).sum();
    Some((start, input[start..].lines().next()?))
}

/// The token that ends a message like `unexpected symbol near ')'`.
fn echo(message: &Message) -> Option<&str> {
    let mut word = message.line.split_whitespace().next_back()?.chars();
    let is_quoted = [word.next()?, word.next_back()?].iter().all(|it| !it.is_alphanumeric());
    Some(word.as_str()).filter(|it| is_quoted && !it.is_empty())
}

//! Finds a grammar's layout tokens, and refuses those that do not go together.

use std::collections::HashMap;

use ostend_runtime::scan::{Bracket, Stands};

use super::{Fault, Site};
use crate::escape::quote;
use crate::{Automaton, ErrorKind, Grammar, Layout, Pattern, Role, TokenId, TokenSet};

/// The ways to break a line, the commonest first.
pub(crate) const LINE_BREAKS: [&str; 3] = ["\n", "\r\n", "\r"];

/// The [`Layout`] tokens of a checked grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LayoutTokens {
    /// The token for the end of a line.
    pub line_end: TokenId,
    /// At which ends of lines it stands.
    pub stands: Stands,
    /// The indent and the dedent.
    pub blocks: Option<(TokenId, TokenId)>,
    /// The tokens that start a stretch without line ends.
    pub openers: TokenSet,
    /// The tokens that end one.
    pub closers: TokenSet,
    /// The tokens before which a line end stands without a line break, if the parser needs it.
    pub stops: TokenSet,
}

impl LayoutTokens {
    /// What a token does to line ends.
    pub fn bracket(&self, token: TokenId) -> Option<Bracket> {
        let open = self.openers.contains(token).then_some(Bracket::Open);
        let close = self.closers.contains(token).then_some(Bracket::Close);
        open.or(close).or(self.stops.contains(token).then_some(Bracket::Stop))
    }
}

pub(super) fn check(
    grammar: &Grammar,
    automaton: &Automaton,
) -> Result<Option<LayoutTokens>, Fault> {
    let [line_end, indent, dedent] = declared(grammar)?;
    let blocks = match (indent, dedent) {
        (Some(id), None) => return Err(fault(grammar, id, "`indent` needs a `dedent` token")),
        (None, Some(id)) => return Err(fault(grammar, id, "`dedent` needs an `indent` token")),
        _ => indent.zip(dedent),
    };
    let token = line_end.map(|id| &grammar.tokens[id.0]);
    let (stands, except_in, before) = match token.map(|it| (&it.pattern, it.role)) {
        Some((Pattern::Layout(Layout::LineEnd { except_in, before }), role)) => {
            let stands = if role == Role::Global { Stands::Always } else { Stands::IfAllowed };
            (stands, &except_in[..], &before[..])
        }
        Some((Pattern::Layout(Layout::LineBreak { before }), _)) => {
            (Stands::IfBroken, &[][..], &before[..])
        }
        Some((Pattern::Layout(Layout::NeededLineEnd { before }), _)) => {
            (Stands::IfNeeded, &[][..], &before[..])
        }
        _ => (Stands::IfNeeded, &[][..], &[][..]),
    };
    if let Some((indent, _)) = blocks.filter(|_| stands != Stands::Always) {
        return Err(fault(grammar, indent, "`indent` needs a global `line end` token"));
    }
    let Some(line_end) = line_end else { return Ok(None) };
    if stands == Stands::Always && !before.is_empty() {
        return Err(fault(
            grammar,
            line_end,
            "`or before` needs a contextual line end, or one `where needed`",
        ));
    }
    let skips_break = |id: TokenId| {
        grammar.tokens[id.0].role == Role::Trivia
            && LINE_BREAKS.iter().any(|it| automaton.token(id).matches(it))
            && !grammar.tokens[id.0].pattern.is_delimited()
    };
    if !(0..grammar.tokens.len()).map(TokenId).any(skips_break) {
        let message = r"line breaks must be skipped, as by `skip = /[ \t\r\n]+/ ;`";
        return Err(fault(grammar, line_end, message));
    }
    let [openers, closers, stops] = brackets(grammar, except_in, before)
        .map_err(|message| fault(grammar, line_end, &message))?;
    Ok(Some(LayoutTokens { line_end, stands, blocks, openers, closers, stops }))
}

/// The line end, the indent and the dedent.
fn declared(grammar: &Grammar) -> Result<[Option<TokenId>; 3], Fault> {
    let mut found = [None; 3];
    for (id, token) in grammar.tokens.iter().enumerate() {
        let (id, Pattern::Layout(layout)) = (TokenId(id), &token.pattern) else { continue };
        let (slot, sort) = match layout {
            Layout::LineEnd { .. } | Layout::NeededLineEnd { .. } => (0, "line end"),
            Layout::LineBreak { .. } => (0, "line break"),
            Layout::Indent => (1, "indent"),
            Layout::Dedent => (2, "dedent"),
        };
        if let Some(first) = found[slot].replace(id) {
            let message = format!("a grammar may have only one `{sort}` token");
            return Err(fault(grammar, id, &message).at(Site::Token(first), "first here"));
        }
        let message = match token.role {
            Role::Trivia => "cannot be skipped",
            Role::Global if matches!(layout, Layout::LineBreak { .. }) => {
                "must be declared `contextual`"
            }
            Role::Contextual if slot > 0 => "must be declared `global`",
            _ if token.not_before.is_some() => "has no text, so it can have no guard",
            _ => continue,
        };
        return Err(fault(grammar, id, &format!("`{sort}` {message}")));
    }
    Ok(found)
}

/// The tokens that are the first texts of the pairs, those that are the second, and the `stops`.
fn brackets(
    grammar: &Grammar,
    pairs: &[(String, String)],
    stops: &[String],
) -> Result<[TokenSet; 3], String> {
    let mut literals: HashMap<&str, TokenSet> = HashMap::new();
    for (id, token) in grammar.tokens.iter().enumerate().filter(|it| it.1.role != Role::Trivia) {
        if let Pattern::Literal { text, .. } = &token.pattern {
            literals.entry(text).or_default().insert(TokenId(id));
        }
    }
    let mut sides = [TokenSet::new(), TokenSet::new(), TokenSet::new()];
    let brackets = pairs.iter().flat_map(|(open, close)| [(0, open), (1, close)]);
    for (side, text) in brackets.chain(stops.iter().map(|it| (2, it))) {
        match literals.get(text.as_str()) {
            None => return Err(format!("{} is no literal of this grammar", quote(text))),
            Some(tokens) if side == 2 && sides[..2].iter().any(|it| it.intersects(tokens)) => {
                return Err(format!(
                    "{} cannot stand after both `except in` and `or before`",
                    quote(text)
                ));
            }
            Some(tokens) if side < 2 && tokens.intersects(&sides[1 - side]) => {
                return Err(format!("{} cannot both open and close a bracket", quote(text)));
            }
            Some(tokens) => _ = sides[side].union_with(tokens),
        }
    }
    Ok(sides)
}

fn fault(grammar: &Grammar, token: TokenId, message: &str) -> Fault {
    Fault::in_token(grammar, token, ErrorKind::Pattern, message)
}

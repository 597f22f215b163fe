// Exported by ostend.

#[derive(logos::Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip(r"[ \n]+"))]
#[logos(skip(r"--[^\n]*", allow_greedy = true))]
#[logos(skip(r"(?:\{\-)", callback = |lex| nested(lex, "{-", "-}")))]
pub enum Token {
    #[token("if", priority = 5)]
    If,
    #[regex(r"(?:[Ss][Ee][Ll][Ee][Cc][Tt])", priority = 4)]
    Select,
    #[token("=")]
    Eq,
    #[token("==")]
    EqEq,
    #[token("-")]
    Minus,
    #[token("\"#")]
    QuoteHash,
    #[token("goto", priority = 3)]
    Goto,
    // This wins over NAME, which comes later.
    #[regex(r"[a-f]{2}", priority = 2)]
    Hex,
    #[regex("[a-zé]+", priority = 1)]
    Name,
    #[regex(r"[0-9]+(\.[0-9]+)?", callback = |lex| not_before(lex, &['.'..='.', '0'..='9', 'a'..='z']))]
    Number,
    #[regex(r#"'([^'\\]|\\["'\/])*'"#)]
    String,
    #[regex(r"(?:\[=*\[)", callback = |lex| counted(lex, ("[", "["), ("]", "]")).and_then(|()| not_before(lex, &['-'..='-'])))]
    Raw,
}

/// Fails if the next character is in one of the ranges.
fn not_before(
    lex: &logos::Lexer<'_, Token>,
    ranges: &[core::ops::RangeInclusive<char>],
) -> Result<(), ()> {
    let is_barred = lex.remainder().starts_with(|c| ranges.iter().any(|it| it.contains(&c)));
    if is_barred { Err(()) } else { Ok(()) }
}

/// Reads on to the matching closer. Inner pairs nest.
fn nested(lex: &mut logos::Lexer<'_, Token>, open: &str, close: &str) -> Result<(), ()> {
    let (mut rest, mut depth) = (lex.remainder(), 1_usize);
    while depth > 0 {
        (rest, depth) = match (rest.strip_prefix(close), rest.strip_prefix(open)) {
            (Some(after), _) => (after, depth - 1),
            (_, Some(after)) => (after, depth + 1),
            _ => (rest.strip_prefix(|_| true).ok_or(())?, depth),
        };
    }
    lex.bump(lex.remainder().len() - rest.len());
    Ok(())
}

/// Reads on to the first closer with as many fills as the opener has.
fn counted(
    lex: &mut logos::Lexer<'_, Token>,
    open: (&str, &str),
    close: (&str, &str),
) -> Result<(), ()> {
    let fills = &lex.slice()[open.0.len()..lex.slice().len() - open.1.len()];
    let closer = [close.0, fills, close.1].concat();
    lex.bump(lex.remainder().find(&closer).ok_or(())? + closer.len());
    Ok(())
}

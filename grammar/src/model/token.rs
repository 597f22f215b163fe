//! Tokens: what text each matches, and where it competes.

/// A kind of lexeme.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// The name, in upper case. A literal that rules spell out has none, nor need trivia have one.
    pub name: Option<String>,
    /// Comment lines above the declaration.
    pub comments: Vec<String>,
    /// The text that it matches.
    pub pattern: Pattern,
    /// A character class in regex syntax: a match followed by such a character does not count.
    pub not_before: Option<String>,
    /// Where it competes for the longest match.
    pub role: Role,
}

/// A name for a regular expression that others contain. It only shapes the text of a grammar:
/// patterns hold it in full, as `(?:regex)`, and a file has `{NAME}` in that place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fragment {
    /// The name, in upper case.
    pub name: String,
    /// Comment lines above the declaration.
    pub comments: Vec<String>,
    /// The regular expression, with other fragments in full.
    pub regex: String,
}

/// Where a token competes for the longest match, and what becomes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// Everywhere. A literal that no rule uses is thus a reserved word.
    Global,
    /// Exactly where the parser can take it, given all that it has read.
    Contextual,
    /// Everywhere, and it is skipped.
    Trivia,
}

/// The text of a token.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pattern {
    /// Fixed text.
    Literal {
        /// The text; never empty.
        text: String,
        /// Letters match in either case.
        any_case: bool,
    },
    /// A regular expression in the syntax of the `regex` crate, without anchors.
    Regex(String),
    /// Any text from `open` to its matching `close`; inner pairs nest.
    Nested {
        /// The opening delimiter.
        open: String,
        /// The closing delimiter.
        close: String,
    },
    /// Any text from `open.0 fill… open.1` to the first `close.0 fill… close.1` with as many
    /// fills, which may be none.
    Counted {
        /// The opening delimiter, around its fills.
        open: (String, String),
        /// The character that is counted.
        fill: char,
        /// The closing delimiter, around its fills.
        close: (String, String),
    },
    /// No text: the token stands for something about the lines around it.
    Layout(Layout),
}

/// What a layout token stands for. It lies at the end of the token before it.
///
/// The trivia between two tokens *ends a line* if one of its pieces is white space with a line break
/// in it. So does the end of the input, after a token.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layout {
    /// The end of a line: each if the token is global, and else those where the parser can take it.
    LineEnd {
        /// Pairs of literals that the grammar has, such as `("(", ")")`, between which no line ends.
        except_in: Vec<(String, String)>,
        /// Literals such as `"}"`, before which it also stands within a line, if the parser needs it.
        before: Vec<String>,
    },
    /// The end of a line that has a line break, as the last may not. The token must be contextual.
    LineBreak {
        /// Literals such as `"}"`, before which it also stands within a line, if the parser needs it.
        before: Vec<String>,
    },
    /// The end of a line, where the parser can take that and cannot take what comes next.
    NeededLineEnd {
        /// Literals such as `"}"`, before which it may also stand within a line.
        before: Vec<String>,
    },
    /// The next line is indented more deeply. It is global, and comes after a global line end.
    Indent,
    /// The next line, or the end of the input, closes a level of indentation. It is global too.
    Dedent,
}

impl Token {
    /// A token with no name, comment or guard.
    pub fn new(pattern: Pattern, role: Role) -> Self {
        Self { name: None, comments: Vec::new(), pattern, not_before: None, role }
    }

    /// Its pattern if that is a regular expression, and its guard.
    pub fn regexes_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let own = if let Pattern::Regex(regex) = &mut self.pattern { Some(regex) } else { None };
        own.into_iter().chain(&mut self.not_before)
    }
}

impl Pattern {
    /// Whether this is fixed text, which wins ties.
    pub fn is_literal(&self) -> bool {
        matches!(self, Pattern::Literal { .. })
    }

    /// Whether this stands for a line end or for indentation, and has no text.
    pub fn is_layout(&self) -> bool {
        matches!(self, Pattern::Layout(_))
    }

    /// Whether this has nested or counted delimiters, which no finite automaton can match.
    pub fn is_delimited(&self) -> bool {
        matches!(self, Pattern::Nested { .. } | Pattern::Counted { .. })
    }
}

//! A grammar's tokens, for the runtime's scanner.

use ostend_runtime::scan::{self, Bracket, Counted, Cursor, Lead, Match, Scan};
use ostend_runtime::{Context, Lexicon, Quoted};
use regex_syntax::hir::ClassUnicode;

use super::{Dispatch, Kind, opener_characters};
use crate::automaton::contains;
use crate::{CharDfa, Checked, Grammar, Layout, LayoutTokens, Pattern, Role, TokenId};

/// What a syntax error's message calls a token.
pub fn describe(grammar: &Grammar, id: TokenId) -> String {
    let token = &grammar.tokens[id.0];
    match (&token.pattern, &token.name) {
        (Pattern::Literal { text, .. }, _) => Quoted(text).to_string(),
        (Pattern::Layout(Layout::Indent), _) => "an indented block".into(),
        (Pattern::Layout(Layout::Dedent), _) => "the end of the block".into(),
        (Pattern::Layout(_), _) => "a line end".into(),
        (_, None) if token.role == Role::Trivia => "skipped text".into(),
        _ => grammar.token_label(id),
    }
}

#[derive(Clone, Debug)]
pub(super) struct Tokens<'g> {
    grammar: &'g Grammar,
    tokens: Vec<Token<'g>>,
    dispatch: Dispatch,
    openers: String,
    layout: Option<&'g LayoutTokens>,
}

#[derive(Clone, Debug)]
struct Token<'g> {
    matcher: Matcher<'g>,
    guard: Option<&'g ClassUnicode>,
    role: Role,
    description: String,
}

#[derive(Clone, Debug)]
enum Matcher<'g> {
    /// One ASCII character, of those that make the token a candidate.
    Single,
    Literal(&'g str),
    AnyCase(&'g CharDfa),
    Automaton(Table<'g>),
    Nested(&'g str, &'g str),
    Counted(Counted<'g>),
}

/// An automaton with a table of its moves on ASCII.
#[derive(Clone, Debug)]
struct Table<'g> {
    dfa: &'g CharDfa,
    ascii: Vec<[u16; 128]>,
}

/// No state: the limit on states is lower.
const STUCK: u16 = u16::MAX;

impl<'g> Tokens<'g> {
    pub(super) fn new(checked: &'g Checked) -> Self {
        let (grammar, automaton) = (checked.grammar(), checked.automaton());
        let tokens = (0..grammar.tokens.len()).map(TokenId).map(|id| Token {
            matcher: Matcher::new(&grammar.tokens[id.0], automaton.token(id)),
            guard: automaton.guard(id),
            role: grammar.tokens[id.0].role,
            description: describe(grammar, id),
        });
        let (dispatch, layout) = (Dispatch::new(checked), checked.layout());
        Tokens {
            grammar,
            tokens: tokens.collect(),
            dispatch,
            openers: opener_characters(checked),
            layout,
        }
    }
}

impl<'g> Matcher<'g> {
    fn new(token: &'g crate::Token, dfa: &'g CharDfa) -> Self {
        let single = token.not_before.is_none()
            && dfa.states.len() == 2
            && dfa.states[1].edges.is_empty()
            && dfa.states[0].edges.iter().all(|(class, target)| *target == 1 && class.is_ascii());
        match &token.pattern {
            Pattern::Nested { open, close } => Matcher::Nested(open, close),
            Pattern::Counted { open, fill, close } => Matcher::Counted(Counted {
                open: (&open.0, &open.1),
                fill: *fill,
                close: (&close.0, &close.1),
            }),
            _ if single => Matcher::Single,
            Pattern::Literal { text, any_case: false } => Matcher::Literal(text),
            Pattern::Literal { .. } => Matcher::AnyCase(dfa),
            Pattern::Regex(_) | Pattern::Layout(_) => Matcher::Automaton(Table::new(dfa)),
        }
    }
}

impl<'g> Table<'g> {
    fn new(dfa: &'g CharDfa) -> Self {
        let mut ascii = vec![[STUCK; 128]; dfa.states.len()];
        for (row, state) in ascii.iter_mut().zip(&dfa.states) {
            for (class, target) in &state.edges {
                for range in class.iter().take_while(|range| range.start().is_ascii()) {
                    row[range.start() as usize..=127.min(range.end() as usize)]
                        .fill(*target as u16);
                }
            }
        }
        Table { dfa, ascii }
    }

    #[inline]
    fn step(&self, state: u32, c: char) -> Option<u32> {
        match self.ascii[state as usize].get(c as usize) {
            Some(&STUCK) => None,
            Some(&target) => Some(target.into()),
            None => step(self.dfa, state, c),
        }
    }
}

fn step(dfa: &CharDfa, state: u32, c: char) -> Option<u32> {
    dfa.next(state as usize, c).map(|target| target as u32)
}

impl Token<'_> {
    #[inline]
    fn find(&self, scan: &mut Scan<'_, Kind>, kind: Kind) -> Match {
        let guarded = |c| self.guard.is_some_and(|guard| contains(guard, c));
        let guard = self.guard.map(|_| &guarded as &dyn Fn(char) -> bool);
        let accepts = |dfa: &CharDfa, state: u32| dfa.states[state as usize].accepting;
        let found = match &self.matcher {
            Matcher::Automaton(table) => {
                let step = |state, c| table.step(state, c);
                let skip =
                    |state, c: &mut Cursor<'_>| c.skip_each(|c| step(state, c) == Some(state));
                return scan.automaton(kind, step, skip, |state| accepts(table.dfa, state), guard);
            }
            Matcher::AnyCase(dfa) => {
                let step = |state, c| step(dfa, state, c);
                let found =
                    scan.automaton(kind, step, |_, _| (), |state| accepts(dfa, state), guard);
                return scan.whole(found);
            }
            Matcher::Single => scan.single(),
            Matcher::Literal(text) => scan.literal(text),
            Matcher::Nested(open, close) => scan.nested(kind, open, close),
            Matcher::Counted(delimiters) => scan.counted(kind, *delimiters),
        };
        if self.guard.is_some() { scan.not_before(found, guarded) } else { found }
    }
}

impl Lexicon for Tokens<'_> {
    type Kind = Kind;

    #[inline]
    fn lead(&self, byte: u8) -> Lead<Kind> {
        self.dispatch.leads[usize::from(byte)]
    }

    #[inline]
    fn scan(&self, scan: &mut Scan<'_, Kind>, context: &impl Context<Kind>) {
        let Some(byte) = scan.byte() else { return };
        for &id in &self.dispatch.candidates[usize::from(byte)] {
            let (token, kind) = (&self.tokens[id.0], Kind::from(id));
            if token.role != Role::Contextual || context.allows(kind) {
                let found = token.find(scan, kind);
                scan.offer(kind, found);
            }
        }
    }

    #[inline]
    fn is_trivia(&self, kind: Kind) -> bool {
        kind.token().is_some_and(|id| self.tokens[id.0].role == Role::Trivia)
    }

    fn describe(&self, kind: Kind) -> &str {
        kind.token().map_or("", |id| &self.tokens[id.0].description)
    }

    fn opener_characters(&self) -> &str {
        &self.openers
    }

    #[inline]
    fn layout(&self) -> Option<scan::Layout<Kind>> {
        self.layout.map(|&LayoutTokens { line_end, stands, blocks, .. }| scan::Layout {
            line_end: line_end.into(),
            stands,
            blocks: blocks.map(|(indent, dedent)| (indent.into(), dedent.into())),
        })
    }

    fn bracket(&self, kind: Kind) -> Option<Bracket> {
        self.layout?.bracket(kind.token()?)
    }

    fn tight_start(&self) -> bool {
        self.grammar.tight_start
    }

    fn tight_end(&self) -> bool {
        self.grammar.tight_end
    }
}

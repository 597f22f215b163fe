//! What the functions of a generated parser call.
//!
//! A function only finds out whether its rule matches. It keeps nothing for error messages, and it
//! may also give up on good input: if that is deep, or if looking ahead finds a contextual token
//! that only some callers can take. The [`machine`](crate::machine) then takes over.
//!
//! If a grammar has tokens whose context matters, each method that takes a token is told which of
//! them can come after it. Those methods end in `_before`.

use alloc::boxed::Box;

use crate::builder::Build;
use crate::lookahead::{Edge, predict};
use crate::machine::{Program, Step, try_mark};
use crate::operators::Precedence;
use crate::scan::{Lexeme, Lexer};
use crate::{Context, Kind, Lexicon};

/// The bytes of call stack that rule functions may use.
const STACK: usize = 64 * 1024;

/// A rule and its steps.
pub type RuleSteps<K> = (K, &'static [Step<K>]);

/// A generated grammar.
pub trait Language: Lexicon + Sized + 'static {
    /// The only value of this type.
    const LEXICON: Self;
    /// The grammar is small enough for each place that takes a token to have its own copy of the
    /// scanner, whose branches are then easier to predict.
    const SMALL: bool;
    /// Each rule with its steps, in the order of the rules' indices.
    const RULES: &'static [RuleSteps<Self::Kind>];
    /// The steps of each marked look ahead.
    const MARKS: &'static [&'static [Step<Self::Kind>]] = &[];
    /// The rows of the [lookahead table](crate::lookahead).
    const LOOKAHEAD: &'static [&'static [Edge<Self::Kind>]] = &[];
    /// For each restriction, the message for its breach.
    const BREACHES: &'static [&'static str] = &[];
    /// How the nodes of `operators` rules nest, if there are any.
    const PRECEDENCE: Option<Precedence<'static, Self::Kind>> = None;

    /// Looks at the first token, and calls the function of a rule.
    fn descend(rule: Self::Kind, p: &mut Descent<'_, Self, impl Build<Self::Kind>>) -> Outcome;
}

/// A generated grammar as the machine runs it.
pub(crate) fn program<L: Language>() -> Program<L::Kind> {
    Program::new(
        L::RULES.iter().map(|(_, steps)| *steps),
        L::MARKS.iter().copied(),
        L::LOOKAHEAD.iter().map(|row| row.to_vec()).collect(),
        L::BREACHES.iter().map(|&message| message.into()).collect(),
    )
}

/// A rule function gave up.
#[derive(Clone, Copy, Debug)]
pub struct Failed;

/// What a rule function gives.
pub type Outcome = Result<(), Failed>;

/// The text of a token that a later one must repeat.
#[derive(Clone, Copy)]
pub struct Kept<'s>(&'s [u8]);

impl Kept<'_> {
    /// What is kept at the start of a rule.
    pub const NOTHING: Self = Kept(&[]);
}

/// A cursor over tokens.
pub struct Descent<'s, L: Language, B> {
    lexer: Lexer<'s>,
    ahead: Lexeme<L::Kind>,
    /// Where the token that was taken last ends, if the grammar's end is tight.
    behind: usize,
    /// How many more rules may be open. Calls in tail position count, unlike in the machine.
    room: usize,
    /// Where the call stack stood at the start.
    stack_base: usize,
    /// The whole text is a phrase of the grammar's first rule.
    from_first_rule: bool,
    /// A bit for each restriction whose subject may stand here.
    allowed: u64,
    /// The tables that marked look aheads run on, from the first of them on.
    program: Option<Box<Program<L::Kind>>>,
    undecided: bool,
    builder: B,
}

/// Why the rule functions did not accept a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    Rejected,
    /// Only the machine can tell.
    Undecided,
}

/// The address of a local variable of the caller.
#[inline(always)]
fn stack_position() -> usize {
    let marker = core::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

impl<'s, L: Language, B: Build<L::Kind>> Descent<'s, L, B> {
    /// Reads the whole text as a phrase of `rule`.
    #[inline]
    pub(crate) fn read(
        text: &'s str,
        rule: L::Kind,
        max_depth: usize,
        builder: B,
    ) -> Result<B, Refusal> {
        let mut p = Descent::<L, B> {
            lexer: Lexer::new(text),
            ahead: Lexeme { kind: L::Kind::ERROR, start: 0, end: 0 },
            behind: 0,
            room: max_depth,
            stack_base: stack_position(),
            from_first_rule: rule.index() == 0,
            allowed: 0,
            program: None,
            undecided: false,
            builder,
        };
        let matched = L::descend(rule, &mut p).is_ok() && p.at(L::Kind::END);
        if matched && !(L::LEXICON.tight_end() && p.behind < text.len()) {
            Ok(p.builder)
        } else {
            Err(if p.undecided { Refusal::Undecided } else { Refusal::Rejected })
        }
    }

    /// Looks at the first token.
    #[inline]
    pub fn begin(&mut self, next: impl Context<L::Kind>) -> Outcome {
        self.advance(next);
        if L::LEXICON.tight_start() && self.ahead.start > 0 { Err(Failed) } else { Ok(()) }
    }

    #[inline(always)]
    fn advance(&mut self, next: impl Context<L::Kind>) {
        match self.lexer.glance(&L::LEXICON, self.ahead.end) {
            Ok(lexeme) => self.ahead = lexeme,
            Err(start) if const { L::SMALL && !cfg!(debug_assertions) } => {
                self.ahead = self.lexer.read(&L::LEXICON, start, &next);
            }
            Err(start) => read::<L>(&mut self.lexer, &mut self.ahead, start, next),
        }
    }

    /// Starts a rule's node.
    #[inline(always)]
    pub fn open(&mut self, rule: L::Kind) -> Result<B::Open, Failed> {
        if self.room == 0 || self.stack_base.abs_diff(stack_position()) > STACK {
            self.undecided = true;
            return Err(Failed);
        }
        self.room -= 1;
        Ok(self.builder.open(rule, self.ahead.start))
    }

    /// Ends a rule's node.
    #[inline(always)]
    pub fn close(&mut self, node: B::Open) -> Outcome {
        self.room += 1;
        self.builder.close(node);
        Ok(())
    }

    /// Labels the next node.
    #[inline(always)]
    pub fn label(&mut self, label: <L::Kind as Kind>::Label) {
        self.builder.label(label);
    }

    /// The next token.
    #[inline(always)]
    pub fn peek(&self) -> L::Kind {
        self.ahead.kind
    }

    /// Whether this is the next token.
    #[inline(always)]
    pub fn at(&self, token: L::Kind) -> bool {
        self.ahead.kind == token
    }

    /// The way that the next few tokens call for, by the decision whose first row this is.
    /// `follow` can come after the current rule.
    #[inline]
    pub fn look<C>(&mut self, row: u32, follow: C) -> Result<u32, Failed>
    where
        C: Context<L::Kind> + Default,
    {
        // The table knows the end of the input only where it follows the first rule.
        let mut is_off_table = false;
        let is_watched = |token| {
            is_off_table |= token == L::Kind::END && !self.from_first_rule;
            !C::default().allows(token)
        };
        let source = (&L::LEXICON, &mut self.lexer);
        let found = predict((L::LOOKAHEAD, row), source, self.ahead, &follow, is_watched);
        self.undecided = is_off_table || !found.is_certain;
        found.way.filter(|_| !self.undecided).ok_or(Failed)
    }

    /// Whether this marked look ahead matches here.
    #[inline(never)]
    pub fn ahead(&mut self, mark: u32) -> bool {
        let program = self.program.get_or_insert_with(|| Box::new(program::<L>()));
        try_mark((&L::LEXICON, &mut self.lexer), program, mark, self.ahead).is_ok()
    }

    /// Notes which alternative of its rule the node that was just started matches.
    #[inline(always)]
    pub fn case(&mut self, alternative: u32) {
        self.builder.case(alternative);
    }

    /// Allows the subjects of some restrictions and forbids those of others, each given by its bit.
    /// The result is for [`Descent::leave_scope`].
    #[inline(always)]
    pub fn enter_scope(&mut self, allow: u64, forbid: u64) -> u64 {
        let inner = self.allowed & !forbid | allow;
        core::mem::replace(&mut self.allowed, inner)
    }

    /// Undoes [`Descent::enter_scope`].
    #[inline(always)]
    pub fn leave_scope(&mut self, outer: u64) {
        self.allowed = outer;
    }

    /// Requires the subjects of the restrictions with these bits to be allowed.
    #[inline(always)]
    pub fn require(&self, restrictions: u64) -> Outcome {
        if self.allowed & restrictions == restrictions { Ok(()) } else { Err(Failed) }
    }

    /// Takes the next token.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bump(&mut self) {
        self.bump_before(());
    }

    /// Takes the next token, if it is this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat(&mut self, token: L::Kind) -> bool {
        self.expect(token).is_ok()
    }

    /// Takes the next token, which must be this one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect(&mut self, token: L::Kind) -> Outcome {
        self.expect_before(token, ())
    }

    /// [`Descent::bump`], with the tokens that can come after.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn bump_before(&mut self, next: impl Context<L::Kind>) {
        self.builder.token(self.ahead.kind, self.ahead.start, self.ahead.end);
        if L::LEXICON.tight_end() {
            self.behind = self.ahead.end;
        }
        self.advance(next);
    }

    /// [`Descent::eat`], with the tokens that can come after.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat_before(&mut self, token: L::Kind, next: impl Context<L::Kind>) -> bool {
        self.expect_before(token, next).is_ok()
    }

    /// [`Descent::expect`], with the tokens that can come after.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect_before(&mut self, token: L::Kind, next: impl Context<L::Kind>) -> Outcome {
        if !self.at(token) {
            return Err(Failed);
        }
        self.bump_before(next);
        Ok(())
    }

    /// Keeps the text of the next token.
    #[inline]
    pub fn keep(&self, kept: &mut Kept<'s>) {
        kept.0 = self.text();
    }

    /// Requires the next token to have the text that was kept.
    #[inline]
    pub fn echo(&self, kept: Kept<'s>) -> Outcome {
        if kept.0 == self.text() { Ok(()) } else { Err(Failed) }
    }

    fn text(&self) -> &'s [u8] {
        &self.lexer.text.as_bytes()[self.ahead.start..self.ahead.end]
    }
}

/// The one copy of a language's scanner that rule functions call, with or without a tree.
#[inline(never)]
fn read<L: Language>(
    lexer: &mut Lexer<'_>,
    ahead: &mut Lexeme<L::Kind>,
    start: usize,
    next: impl Context<L::Kind>,
) {
    *ahead = lexer.read(&L::LEXICON, start, &next);
}

/// A set of the tokens whose context matters, by the numbers that generated code gives them.
#[derive(Clone, Copy, Debug)]
pub struct TokenSet<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Default for TokenSet<WORDS> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<const WORDS: usize> TokenSet<WORDS> {
    /// The set without members.
    pub const EMPTY: Self = TokenSet([0; WORDS]);

    /// This set with one more member, if there is one.
    #[must_use]
    pub const fn with(mut self, member: Option<usize>) -> Self {
        if let Some(member) = member {
            self.0[member / 64] |= 1 << (member % 64);
        }
        self
    }

    /// Whether this is a member.
    #[inline]
    pub const fn contains(&self, member: usize) -> bool {
        self.0[member / 64] >> (member % 64) & 1 == 1
    }

    /// The members of either set.
    #[inline]
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        TokenSet(core::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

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
use crate::scan::{Keeping, Lead, Lexeme, Lexer, Lines, Point, Stands, Token, lead_past_blanks};
use crate::{Context, Kind, Lexicon};

/// The bytes of call stack that rule functions may use.
const STACK: usize = 64 * 1024;

/// The most rule functions that may call each other with no [`Descent::enter`] among them.
pub const UNWATCHED: usize = 8;

/// How often the functions of marked look aheads may read the text. They remember nothing, so past
/// this the machine's trials take over, which do.
const MARK_PASSES: usize = 4;

/// A rule and its steps.
pub type RuleSteps<K> = (K, &'static [Step<K>]);

/// A generated grammar.
pub trait Language: Lexicon + Sized + 'static {
    /// The only value of this type.
    const LEXICON: Self;
    /// The grammar is small enough for each place that takes a token to have its own copy of the
    /// scanner, whose branches are then easier to predict.
    const COPIES_SCANNER: bool;
    /// Each rule with its steps, in the order of the rules' indices.
    const RULES: &'static [RuleSteps<Self::Kind>];
    /// The steps of each marked look ahead.
    const MARKS: &'static [&'static [Step<Self::Kind>]] = &[];
    /// The rows of the [lookahead table](crate::lookahead).
    const LOOKAHEAD: &'static [&'static [Edge<Self::Kind>]] = &[];
    /// For each restriction, the message for its breach.
    const BREACHES: &'static [&'static str] = &[];
    /// How the nodes of `operators` rules nest, if there are any.
    const PRECEDENCE: Option<&'static dyn Precedence<Self::Kind>> = None;

    /// Looks at the first token, and calls the function of a rule.
    fn descend(rule: Self::Kind, p: &mut Descent<'_, '_, Self, impl Build<Self::Kind>>) -> Outcome;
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
pub struct Descent<'l, 's, L: Language, B> {
    text: &'s str,
    /// It lies apart, so the compiler knows that a call of the scanner changes no field here.
    lexer: &'l mut Lexer<'s>,
    ahead: Token<L::Kind>,
    /// Where the token that was taken last ends, if the grammar's end is tight.
    behind: usize,
    /// At least so many more rules may be open. Calls in tail position count, unlike in the machine.
    room: usize,
    /// Where the call stack stood at the start.
    stack_base: usize,
    /// The whole text is a phrase of the grammar's first rule.
    from_first_rule: bool,
    /// A bit for each restriction whose subject may stand here.
    allowed: u64,
    /// This reads what is inside a marked look ahead.
    is_in_mark: bool,
    /// The bytes that the functions of marks may still read.
    mark_fuel: usize,
    /// The tables that trials of marks run on, from the first of them on.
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

impl<'s, L: Language, B: Build<L::Kind>> Descent<'_, 's, L, B> {
    /// Reads the whole text as a phrase of `rule`.
    #[inline]
    pub(crate) fn read(
        text: &'s str,
        rule: L::Kind,
        max_depth: usize,
        builder: B,
    ) -> Result<B, Refusal> {
        // Whether a phrase has a last line end depends on a context that these functions lack.
        if rule.index() > 0 && L::LEXICON.layout().is_some_and(|it| it.stands == Stands::Always) {
            return Err(Refusal::Undecided);
        }
        let mut p = Descent::<L, B> {
            text,
            lexer: &mut Lexer::new(text, Keeping::new(rule, max_depth)),
            ahead: Lexeme::new(L::Kind::ERROR, 0, 0).with_lines(Lines::default()),
            behind: 0,
            room: max_depth.checked_sub(UNWATCHED).ok_or(Refusal::Undecided)?,
            stack_base: stack_position(),
            from_first_rule: rule.index() == 0,
            allowed: 0,
            is_in_mark: false,
            mark_fuel: text.len().saturating_mul(MARK_PASSES),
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
        self.advance(0, next);
        if L::LEXICON.tight_start() && self.ahead.start > 0 { Err(Failed) } else { Ok(()) }
    }

    #[inline(always)]
    fn advance(&mut self, from: usize, next: impl Context<L::Kind>) {
        if L::LEXICON.layout().is_some() {
            return read_in_layout::<L>(self.lexer, &mut self.ahead, from, next);
        }
        // Taken apart, the token stays in registers. As a whole it would be copied through the stack.
        let parts = |Lexeme { kind, start, end, .. }| (kind, start, end);
        let (kind, start, end) = match lead_past_blanks(&L::LEXICON, self.text, from) {
            (Lead::Whole(kind) | Lead::Sole(kind), start) => (kind, start, start + 1),
            (_, start) if const { L::COPIES_SCANNER && !cfg!(debug_assertions) } => {
                parts(self.lexer.read(&L::LEXICON, start, &next))
            }
            (_, start) => parts(read::<L>(self.lexer, start, next)),
        };
        (self.ahead.kind, self.ahead.start, self.ahead.end) = (kind, start, end);
    }

    /// Makes sure that the stack and the nesting limit allow so many more rules to be open.
    #[inline(always)]
    pub fn enter(&mut self, rules: usize) -> Outcome {
        if self.room < rules || self.stack_base.abs_diff(stack_position()) > STACK {
            return self.give_up();
        }
        self.room -= rules;
        Ok(())
    }

    /// Undoes [`Descent::enter`].
    #[inline(always)]
    pub fn leave(&mut self, rules: usize) {
        self.room += rules;
    }

    /// Leaves the verdict to the machine.
    #[inline(always)]
    fn give_up<T>(&mut self) -> Result<T, Failed> {
        self.undecided = true;
        Err(Failed)
    }

    /// Starts a rule's node.
    #[inline(always)]
    pub fn open(&mut self, rule: L::Kind) -> B::Open {
        self.builder.open(rule, self.ahead.start)
    }

    /// Ends a rule's node.
    #[inline(always)]
    pub fn close(&mut self, node: B::Open) -> Outcome {
        self.builder.close(node);
        Ok(())
    }

    /// Ends the node of an `operators` rule.
    #[inline(always)]
    pub fn close_and_nest(&mut self, node: B::Open) -> Outcome
    where
        L: Precedence<L::Kind>,
    {
        self.builder.close(node);
        self.builder.nest(node, &L::LEXICON);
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
        // Within a mark, the way depends on all the tokens that can follow, which only a trial knows.
        if self.is_in_mark {
            return self.give_up();
        }
        // The table knows the end of the input only where it follows the first rule.
        let mut is_off_table = false;
        let is_watched = |token| {
            let is_needed_end = L::LEXICON.layout().is_some_and(|it| it.is_needed_end(token));
            is_off_table |= (token == L::Kind::END || is_needed_end) && !self.from_first_rule;
            !C::default().allows(token)
        };
        let source = (&L::LEXICON, &mut *self.lexer);
        let found = predict((L::LOOKAHEAD, row), source, self.ahead, &follow, is_watched);
        self.undecided = is_off_table || !found.is_certain;
        found.way.filter(|_| !self.undecided).ok_or(Failed)
    }

    /// Whether the marked look ahead with this number matches here. `read` is its function.
    #[inline(never)]
    pub fn ahead(
        &mut self,
        mark: u32,
        read: fn(&mut Descent<'_, 's, L, ()>) -> Outcome,
    ) -> Result<bool, Failed> {
        match self.read_mark(read) {
            Some(matched) => {
                debug_assert!(self.is_in_mark || matched == self.try_mark(mark), "marks disagree");
                Ok(matched)
            }
            None if self.is_in_mark => self.give_up(),
            None => Ok(self.try_mark(mark)),
        }
    }

    /// What a mark's function finds, unless it gives up.
    #[inline(always)]
    fn read_mark(&mut self, read: fn(&mut Descent<'_, 's, L, ()>) -> Outcome) -> Option<bool> {
        let work = self.lexer.layout.work;
        let mut scout = Descent {
            mark_fuel: self.mark_fuel.checked_sub(1)?,
            text: self.text,
            lexer: self.lexer,
            is_in_mark: true,
            program: None,
            undecided: false,
            builder: (),
            ahead: self.ahead,
            behind: self.behind,
            room: self.room,
            stack_base: self.stack_base,
            from_first_rule: self.from_first_rule,
            allowed: self.allowed,
        };
        let matched = read(&mut scout).is_ok();
        let spent = match L::LEXICON.layout() {
            Some(_) => scout.lexer.layout.work - work,
            None => scout.ahead.end - self.ahead.end,
        };
        self.mark_fuel = scout.mark_fuel.saturating_sub(spent);
        (!scout.undecided).then_some(matched)
    }

    #[cold]
    fn try_mark(&mut self, mark: u32) -> bool {
        let program = self.program.get_or_insert_with(|| Box::new(program::<L>()));
        try_mark((&L::LEXICON, self.lexer), program, mark, self.ahead).is_ok()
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

    /// Requires the subjects of the restrictions with these bits to be allowed. A mark ignores them.
    #[inline(always)]
    pub fn require(&self, restrictions: u64) -> Outcome {
        if self.allowed & restrictions == restrictions || self.is_in_mark {
            Ok(())
        } else {
            Err(Failed)
        }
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
        let token = self.ahead;
        let found = L::LEXICON.finish(token.kind, &mut self.lexer.contest(self.text, token.start));
        let Ok(end) = found.unwrap_or(Ok(token.end)) else {
            // No rule takes this, and it is not the end.
            self.ahead.kind = L::Kind::ERROR;
            return;
        };
        self.builder.token(token.kind, token.start, end);
        if L::LEXICON.tight_end() {
            self.behind = end;
        }
        self.advance(end, next);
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
        &self.text.as_bytes()[self.ahead.start..self.ahead.end]
    }
}

/// The one copy of a language's scanner that rule functions call, with or without a tree.
#[inline(never)]
fn read<L: Language>(
    lexer: &mut Lexer<'_>,
    start: usize,
    next: impl Context<L::Kind>,
) -> Lexeme<L::Kind> {
    lexer.read(&L::LEXICON, start, &next)
}

/// The same for a language with layout. It replaces `token`, which ends at `at`, by the next one.
#[inline(never)]
fn read_in_layout<L: Language>(
    lexer: &mut Lexer<'_>,
    token: &mut Token<L::Kind>,
    at: usize,
    next: impl Context<L::Kind>,
) {
    *token = lexer.next(&L::LEXICON, Point { at, lines: token.lines }, &next);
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

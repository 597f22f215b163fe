//! Decides where one token ends and the next begins, in a network over characters.
//!
//! It goes by looks: words, numbers, quoted text, runs of marks, white space. Whatever it decides,
//! the language stays the same, for the caller checks the outcome.

use std::collections::BTreeSet;

use ostend_grammar::TokenId;

use super::survey::{Edge, JOINERS, Sort, Survey};
use crate::network::StateId;
use crate::present::class;
use crate::present::pool::START;

/// The most characters in a word that takes in the spaces on both its sides.
const LONGEST_INFIX: usize = 12;

/// How much a word takes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// Letters and digits, and the marks of a fraction or compound that it can do without.
    Words,
    /// Also every mark that could join two words, as in an address or a version.
    Compounds,
}

/// What the token that is being read has been so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Start,
    /// A mark that belongs to whatever comes next.
    Lead,
    /// An operator or keyword between two spaces, which are part of it.
    Infix,
    Keyword,
    Name,
    Number,
    /// A number that ends in a letter, so that a sign may follow.
    Exponent,
    Compound,
    /// A compound that ends in a mark.
    Joint,
    Marks,
    Quoted(TokenId),
    /// The closing quote, which may turn out to be doubled.
    Closed(TokenId),
    Blanks,
    CarriageReturn,
    Done,
}

/// A machine of [`Mode`]s that runs beside the network, and says where each token ends.
pub struct Cutter<'p> {
    pub survey: &'p Survey<'p>,
    pub grain: Grain,
}

impl Cutter<'_> {
    /// The mode after the first symbol of a token.
    pub fn first(&self, from: StateId, edge: Edge) -> Mode {
        let (survey, Edge { symbol, target }) = (self.survey, edge);
        let (wordy, namelike) = (survey.is_wordy(from, symbol), survey.is_namelike(target));
        match survey.sort(symbol) {
            _ if !wordy && survey.quotes.contains(&edge) => Mode::Quoted(symbol),
            _ if wordy && self.grain == Grain::Compounds => Mode::Compound,
            Sort::Digit if !namelike => Mode::Number,

            _ if wordy && namelike => Mode::Name,
            _ if wordy => Mode::Keyword,
            _ if self.opens_infix(from, edge) => Mode::Infix,
            _ if self.leads(edge) => Mode::Lead,
            _ if survey.is_spacing(from, edge) => Mode::Blanks,
            Sort::LineEnd if survey.is_among(symbol, "\r") => Mode::CarriageReturn,
            Sort::LineEnd | Sort::Bracket => Mode::Done,

            _ if self.is_sign(from, edge) => Mode::Number,
            _ if self.is_sigil(edge) || self.opens_comment(edge) => Mode::Name,
            _ => Mode::Marks,
        }
    }

    /// The mode after a later symbol, or nothing if a new token starts with it.
    pub fn next(&self, mode: Mode, from: StateId, edge: Edge) -> Option<Mode> {
        let (survey, Edge { symbol, target }) = (self.survey, edge);
        let (sort, wordy) = (survey.sort(symbol), survey.is_wordy(from, symbol));
        let forced = survey.reads_only(from, |it| it == symbol);
        let padding = forced && survey.is_among(symbol, " ") && !survey.reads(target, Sort::Blank);
        let operator = || survey.reads(target, Sort::Mark) && self.opens_infix(from, edge);
        Some(match mode {
            _ if sort == Sort::Whole => return None,
            Mode::Lead => Some(self.first(from, edge)).filter(|&it| it != Mode::Lead)?,
            Mode::Quoted(quote) if symbol != quote || self.is_escaped(from, edge) => mode,
            Mode::Quoted(quote) => Mode::Closed(quote),
            Mode::Closed(quote)
                if symbol == quote && survey.is_text(target) && survey.quotes.contains(&edge) =>
            {
                Mode::Quoted(quote)
            }
            Mode::Infix if sort == Sort::Blank => Mode::Done,
            Mode::Infix => mode,
            Mode::Keyword | Mode::Marks if padding && !operator() => Mode::Done,
            Mode::Keyword if wordy && survey.is_namelike(from) => Mode::Name,
            Mode::Keyword if wordy && (survey.is_hex(from) || self.spells_on(from, edge)) => mode,
            Mode::Name if wordy || self.joins_names(from, edge) => mode,
            Mode::Number | Mode::Exponent => return self.in_number(mode, from, edge),
            Mode::Compound | Mode::Joint if wordy => Mode::Compound,
            Mode::Compound if survey.is_among(symbol, ".-+!") && self.goes_on(edge) => Mode::Joint,
            Mode::Joint if sort == Sort::Mark && survey.reads_only(from, |_| true) => Mode::Joint,
            Mode::Joint if survey.is_among(symbol, ".-+") => Mode::Joint,
            Mode::Marks if self.extends_marks(from, edge, forced) => mode,
            Mode::Blanks if !wordy && survey.is_spacing(from, edge) => mode,
            Mode::CarriageReturn if survey.is_among(symbol, "\n") => Mode::Done,
            _ => return None,
        })
    }

    /// Whether a required space is followed by one of a few fixed texts and then another space.
    fn opens_infix(&self, from: StateId, Edge { symbol, target }: Edge) -> bool {
        let survey = self.survey;
        let elsewhere = |it: Edge| survey.has(from, it) || survey.has(START, it);
        if !survey.is_among(symbol, " ")
            || survey.reads(target, Sort::Blank)
            || survey.edges(target).any(elsewhere)
        {
            return false;
        }
        let spelled =
            |it: TokenId| [Sort::Letter, Sort::Mark].contains(&survey.sort(it)) || it == symbol;
        let mut reached = BTreeSet::from([target]);
        for _ in 0..LONGEST_INFIX {
            if !reached.iter().all(|&id| !survey.is_namelike(id) && survey.reads_only(id, spelled))
            {
                return false;
            }
            let edges = reached.into_iter().flat_map(|id| survey.edges(id));
            reached = edges.filter(|it| it.symbol != symbol).map(|it| it.target).collect();
        }
        reached.is_empty()
    }

    /// Whether a mark after a word is followed by one of a few keywords.
    fn leads(&self, edge: Edge) -> bool {
        let (survey, Edge { symbol, target }) = (self.survey, edge);
        let spelled = |it| [Sort::Letter, Sort::Digit, Sort::Mark].contains(&survey.sort(it));
        let few = !survey.is_namelike(target) && !survey.is_hex(target);
        let infix = survey.is_among(symbol, JOINERS) && survey.after_word.contains(&edge);
        infix && few && survey.reads(target, Sort::Letter) && survey.reads_only(target, spelled)
    }

    /// Whether a mark is the sign of a number that could do without it.
    fn is_sign(&self, from: StateId, Edge { symbol, target }: Edge) -> bool {
        let survey = self.survey;
        let numeric = |it: TokenId| survey.sort(it) == Sort::Digit || survey.is_among(it, ".");
        let optional = survey.edges(target).any(|it| survey.has(from, it));
        survey.is_among(symbol, "+-")
            && from != target
            && optional
            && survey.reads_only(target, numeric)
    }

    /// Whether a mark starts a name, and never stands between two.
    fn is_sigil(&self, edge: Edge) -> bool {
        let (survey, Edge { symbol, target }) = (self.survey, edge);
        let infix = survey.after_word.contains(&edge) || survey.is_among(symbol, "=<>,;:/");
        let name = survey.reads_only(target, |it| survey.is_wordy(target, it));
        !infix && name && survey.is_namelike(target) && target != START
    }

    /// Whether a mark that can start a line is followed by any text to the end of the line.
    fn opens_comment(&self, edge: Edge) -> bool {
        let (survey, target) = (self.survey, edge.target);
        let inside = |it: Edge| {
            survey.is_wordy(target, it.symbol) || survey.sort(it.symbol) == Sort::LineEnd
        };
        survey.line_start.contains(&edge)
            && survey.is_text(target)
            && survey.edges(target).all(inside)
    }

    /// Whether a quote leads back into the text as other characters do, which it does after an
    /// escape.
    fn is_escaped(&self, from: StateId, edge: Edge) -> bool {
        let alike = |it: Edge| it.symbol != edge.symbol && it.target == edge.target;
        self.survey.is_text(edge.target) && self.survey.edges(from).any(alike)
    }

    /// Whether a keyword goes on, and neither another keyword nor a number starts.
    fn spells_on(&self, from: StateId, edge: Edge) -> bool {
        let survey = self.survey;
        let digits = class::count(&survey.classes[edge.symbol.0], |c| c.is_ascii_digit());
        let several =
            survey.edges(from).filter(|it| survey.sort(it.symbol) == Sort::Digit).count() > 1;
        let number =
            digits > 0 && (digits > 1 || several || survey.reads(edge.target, Sort::Digit));
        !number && !survey.between_tokens.contains(&from)
    }

    /// Whether a mark leads to more of a word, and is not just one of several operators.
    fn goes_on(&self, edge: Edge) -> bool {
        let survey = self.survey;
        let operand = survey.reads(edge.target, Sort::Bracket)
            || survey.reads_only(edge.target, |it| {
                survey.sort(it) == Sort::Mark && !survey.is_among(it, "*")
            });
        !operand && survey.pool[edge.target].moves.values().all(|step| step.call.is_none())
    }

    fn joins_names(&self, from: StateId, edge: Edge) -> bool {
        let (survey, target) = (self.survey, edge.target);
        let inner = |it: TokenId| survey.is_wordy(target, it) || survey.is_among(it, JOINERS);
        let pending =
            survey.reads_only(from, |it| survey.is_wordy(from, it) || survey.is_among(it, JOINERS));
        self.is_joiner(from, edge)
            && survey.reads_only(target, inner)
            && (from == target && pending || survey.rejoins(from, target))
    }

    /// Whether a mark can join words, and no operator means the same here.
    fn is_joiner(&self, from: StateId, edge: Edge) -> bool {
        let survey = self.survey;
        let mut alike = survey.edges(from).filter(|it| it.target == edge.target);
        survey.is_among(edge.symbol, JOINERS)
            && alike.all(|it| {
                survey.sort(it.symbol) <= Sort::Digit || survey.is_among(it.symbol, JOINERS)
            })
    }

    fn in_number(&self, mode: Mode, from: StateId, edge: Edge) -> Option<Mode> {
        let (survey, Edge { symbol, target }) = (self.survey, edge);
        if survey.sort(symbol) == Sort::Digit || mode == Mode::Exponent && self.is_sign(from, edge)
        {
            Some(Mode::Number)
        } else if survey.is_wordy(from, symbol) {
            let any_letter = survey.is_hex(from) || survey.is_namelike(from);
            (any_letter || mode == Mode::Exponent || survey.rejoins(from, target))
                .then_some(Mode::Exponent)
        } else {
            let digits = survey.reads_only(target, |it| survey.sort(it) == Sort::Digit);
            let optional = survey.reads(target, Sort::Digit)
                && survey
                    .edges(target)
                    .any(|it| survey.sort(it.symbol) > Sort::Digit && survey.has(from, it));
            let point = survey.is_among(symbol, ".") && self.is_joiner(from, edge);
            // A fraction that has to come here may be optional after other digits.
            let forced = survey.reads_only(from, |it| it == symbol);
            let mut sources =
                survey.pool.ids().filter(|&id| id == from || forced && survey.has(id, edge));
            let fraction = point && (digits || optional || survey.pool[target].accepting);
            (fraction && sources.any(|id| survey.rejoins(id, target))).then_some(Mode::Number)
        }
    }

    /// Whether a mark continues an operator: it has to come, or it comes only after marks.
    fn extends_marks(&self, from: StateId, edge: Edge, forced: bool) -> bool {
        let bound = forced || !self.survey.free.contains(&edge);
        bound && from != edge.target && self.first(from, edge) == Mode::Marks
    }
}

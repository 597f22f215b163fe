//! Which texts belong to a token type: those that the oracle takes in its context, as one token.

use std::collections::BTreeSet;

use ostend_grammar::TokenId;
use regex_syntax::hir::ClassUnicode;

use super::code::Code;
use super::context::{Context, Sort, Tester, gaps, is_mark, is_word};
use super::matcher::Matcher;
use crate::dfa::Language;
use crate::present::class;
use crate::query::{Asked, Search};
use crate::tuning;

/// How a lexeme starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Name,
    /// With a sign or a point, perhaps.
    Number,
    /// With these marks, as `$home` and `#fff` do.
    Sigil(String),
}

/// How a token ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// It holds no blank, and ends where a blank could follow: a name, a number.
    Tight,
    /// It is free text up to a closer: a string.
    Closed,
    /// It is free text up to a character that is not part of it: a line comment.
    Open,
    /// It is open free text with no opener of its own: what stands between two tags.
    Bare,
}

/// The two characters before a place in a lexeme, and the one after it.
type Joint = [Sort; 3];

fn joint(text: &str, (at, left, right): (usize, char, char)) -> Joint {
    [text[..at].chars().nth_back(1).unwrap_or(left), left, right].map(Sort::of)
}

/// The sorts of character in a lexeme up to its first mark. Dates start with digits and `-`, which
/// no number does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hallmark(Vec<Sort>);

impl Hallmark {
    pub fn of(lexeme: &str) -> Option<Self> {
        let head = lexeme.split_inclusive(is_mark).next().filter(|it| it.ends_with(is_mark))?;
        let mut sorts = Vec::from_iter(head.chars().map(Sort::of));
        sorts.dedup();
        Some(Hallmark(sorts))
    }
}

/// The definition of a token type.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub extent: Extent,
    /// Where members are tried.
    pub context: Context,
    /// Places where examples have members that the context refuses.
    pub wider: Vec<Context>,
    /// A place with other neighbours, which must also take a mark that no seed has.
    pub second: Option<Context>,
    /// The characters that members may hold.
    pub within: ClassUnicode,
    /// The token that it was narrowed from, which matches every member.
    pub outer: Option<Matcher>,
    /// The one token after which it is read, if it would swallow others anywhere else.
    pub after: Option<TokenId>,
    /// Whether each member is one character.
    pub is_single: bool,
    /// Whether any digit counts as a 1, because each run of them is learned apart.
    pub has_fields: bool,
    /// What encloses code in a member. The oracle is shown a letter in its place.
    pub code: Option<Code>,
    /// How every member starts.
    pub opener: String,
    /// How other tokens start, and so no member does.
    pub excluded_prefixes: Vec<String>,
    /// What keeps it apart from a type that starts alike.
    pub hallmark: Option<Hallmark>,
    /// Whether a tight member may hold a mark that no seed has.
    pub admits_marks: bool,
    /// Lexemes that are known to be of this type.
    seeds: Vec<String>,
    /// The neighbours that seeds have shown to lie within one token.
    joints: BTreeSet<Joint>,
}

impl Definition {
    pub fn new(extent: Extent, context: Context) -> Self {
        let blanks = class::of(" \t\r\n".chars().filter(|_| extent == Extent::Tight));
        Definition {
            extent,
            within: class::without(&class::range('\0', char::MAX), &blanks),
            outer: None,
            after: None,
            is_single: false,
            has_fields: false,
            code: None,
            context,
            wider: Vec::new(),
            second: None,
            opener: String::new(),
            excluded_prefixes: Vec::new(),
            hallmark: None,
            admits_marks: false,
            seeds: Vec::new(),
            joints: BTreeSet::new(),
        }
    }

    /// The definition of the members that another context takes.
    pub fn at(&self, context: Context) -> Self {
        let Definition {
            within,
            is_single,
            has_fields,
            code,
            opener,
            excluded_prefixes,
            hallmark,
            ..
        } = self.clone();
        Definition {
            within,
            is_single,
            has_fields,
            code,
            opener,
            excluded_prefixes,
            hallmark,
            ..Definition::new(self.extent, context)
        }
    }

    pub fn contexts(&self) -> impl Iterator<Item = &Context> {
        [&self.context].into_iter().chain(&self.wider)
    }

    pub fn add_context(&mut self, context: Context) {
        self.wider.extend((self.wider.len() < tuning::WIDER_CONTEXTS).then_some(context));
    }

    pub fn seeds(&self) -> &[String] {
        &self.seeds
    }

    pub fn add_seed(&mut self, seed: &str) {
        self.joints.extend(gaps(seed).map(|gap| joint(seed, gap)));
        self.within.union(&class::of(seed.chars()));
        self.outer.take_if(|it| !it.matches(seed));
        self.seeds.push(seed.to_owned());
    }

    /// Whether a seed starts with this sort of character.
    pub fn starts_with(&self, sort: Sort) -> bool {
        self.seeds.iter().any(|seed| seed.starts_with(|c| Sort::of(c) == sort))
    }

    /// Whether `text` starts as the members do, and has their hallmark.
    pub fn is_of_family(&self, text: &str) -> bool {
        let is_excluded = |prefix: &String| {
            let goes_on = |rest: &str| prefix.ends_with(is_word) && rest.starts_with(is_word);
            text.strip_prefix(prefix).is_some_and(|rest| !goes_on(rest))
        };
        text.starts_with(&self.opener)
            && !self.excluded_prefixes.iter().any(is_excluded)
            && (self.hallmark.is_none() || self.hallmark == Hallmark::of(text))
    }

    /// What the oracle is shown for `text`.
    pub fn as_asked(&self, text: &str) -> String {
        let text = text.replace(|c: char| self.has_fields && c.is_ascii_digit(), "1");
        self.code.as_ref().map_or(text.clone(), |it| it.hidden_in(&text))
    }

    /// Whether a seed of free text ends with this character.
    fn closes_with(&self, c: char) -> bool {
        self.seeds.iter().any(|seed| seed.trim_end_matches(is_word).ends_with(c))
    }

    /// Whether `text` starts with a mark that starts no seed, or holds one that no seed holds.
    fn has_new_mark(&self, text: &str) -> bool {
        let is_inner = |c| self.seeds.iter().any(|seed| seed.chars().skip(1).any(|it| it == c));
        text.starts_with(|c| is_mark(c) && !self.starts_with(Sort::of(c)))
            || text.chars().skip(1).any(|c| is_mark(c) && !is_inner(c))
    }
}

/// A definition, with an oracle to decide it.
#[derive(Clone, Copy)]
pub(crate) struct Membership<'a, 'o> {
    pub definition: &'a Definition,
    pub tester: Tester<'a, 'o>,
}

impl Language<char> for Membership<'_, '_> {
    fn contains(&self, word: &[char]) -> Asked<bool> {
        self.holds(&String::from_iter(word))
    }
}

impl Membership<'_, '_> {
    pub fn holds(&self, text: &str) -> Asked<bool> {
        let text = &self.definition.as_asked(text);
        Ok(self.is_worth_asking(text)
            && self.starts_alike(text)?
            && (self.is_one_token(text)? || self.is_keyword(text)?))
    }

    fn is_worth_asking(&self, text: &str) -> bool {
        let definition = self.definition;
        if definition.outer.as_ref().is_some_and(|it| !it.matches(text)) {
            return false;
        }
        if definition.is_single {
            return text.chars().count() == 1
                && text.starts_with(|c| class::contains(&definition.within, c));
        }
        let is_open = definition.extent != Extent::Tight
            || definition.admits_marks
            || definition.starts_with(Sort::Blank);
        text.chars().all(|c| class::contains(&definition.within, c))
            && definition.is_of_family(text)
            && (is_open || !definition.has_new_mark(text))
    }

    /// Whether a refused word is a name but for being reserved: any change to it makes one.
    fn is_keyword(&self, text: &str) -> Asked<bool> {
        let letters = Vec::from_iter(text.chars());
        let is_plain = |c: &char| c.is_alphabetic() && !matches!(c, 'q' | 'Q');
        let (Some((first, last)), true) =
            (letters.first().zip(letters.last()), letters.iter().all(is_plain))
        else {
            return Ok(false);
        };
        let plain = if last.is_uppercase() { "Q" } else { "q" };
        let (head, tail) = (&text[..text.len() - last.len_utf8()], &text[first.len_utf8()..]);
        [[text, plain], [head, plain], [plain, tail]].iter().all_ok(|it| self.fits(&it[..]))
    }

    /// Asks in one batch what [`Membership::holds`] asks first.
    pub fn prefetch(&self, texts: impl IntoIterator<Item = String>) -> Asked {
        let texts = texts.into_iter().map(|it| self.definition.as_asked(&it));
        let texts = texts.filter(|it| self.is_worth_asking(it));
        let texts = texts.map(|text| self.definition.context.with(&[&text]));
        self.tester.queries.prefetch(&Vec::from_iter(texts))
    }

    fn fits(&self, parts: &[&str]) -> Asked<bool> {
        self.tester.fits(&self.definition.context, parts)
    }

    /// Keeps a type from taking in every other token that may stand in its context, as names would
    /// take in numbers at `x = ▮`.
    fn starts_alike(&self, text: &str) -> Asked<bool> {
        let definition = self.definition;
        let (Some(first), Some(seed)) = (text.chars().next(), definition.seeds.first()) else {
            return Ok(false);
        };
        if definition.extent == Extent::Closed && definition.opener.is_empty() {
            return Ok(definition.starts_with(Sort::of(first)));
        }
        // The sign of a number starts no name.
        let is_signed = definition.starts_with(Sort::Digit)
            && !definition.starts_with(Sort::Letter)
            && !is_word(first);
        if definition.starts_with(Sort::of(first)) && !is_signed
            || definition.starts_with(Sort::Blank)
            || definition.extent != Extent::Tight
            || definition.is_single
            || definition.outer.is_some()
        {
            return Ok(true);
        }
        if !definition.starts_with(Sort::Letter) && is_word(first) {
            return Ok(false);
        }
        if definition.starts_with(Sort::Digit) && !is_word(first) {
            // A sign or a point before a number.
            let rest = &text[first.len_utf8()..];
            let digits = rest.strip_prefix(|c| c != first && is_mark(c)).unwrap_or(rest);
            let is_number = first.is_ascii() && digits.starts_with(|c: char| c.is_ascii_digit());
            // `$1` is a name if `$q` is one.
            let is_sign = || {
                Ok(definition.starts_with(Sort::of(first))
                    || !self.is_one_token(&format!("{first}q"))?)
            };
            return Ok(is_number && self.is_one_token(&format!("{first}1"))? && is_sign()?);
        }
        Ok(self.is_one_token(&format!("{first}{seed}"))?
            && self.is_one_token(&format!("{seed}{first}{seed}"))?)
    }

    pub fn is_one_token(&self, text: &str) -> Asked<bool> {
        let is_open = |at: usize| self.fits(&[&text[..at], self.tester.junk]);
        match self.definition.extent {
            Extent::Tight => self.definition.contexts().any_ok(|it| self.is_unbroken(it, text)),
            _ if !self.fits(&[text])? => Ok(false),
            Extent::Closed => self.is_closed_at_end(text),
            Extent::Bare | Extent::Open => {
                let line_ends = gaps(text).filter(|gap| gap.1.is_control());
                Ok(is_open(text.len())? && line_ends.all_ok(|gap| is_open(gap.0))?)
            }
        }
    }

    /// Whether `text` is a member with no room for a blank before any mark, whatever the seeds have
    /// shown. The `e-3` of `1e-3` may follow `0x1`, but as two tokens.
    pub fn is_solid(&self, text: &str) -> Asked<bool> {
        let is_seam = |&(at, ..): &(usize, char, char)| self.fits(&[&text[..at], " ", &text[at..]]);
        Ok(self.holds(text)? && !gaps(text).filter(|it| is_mark(it.2)).any_ok(is_seam)?)
    }

    /// Whether a context takes `text`, and no blank in it.
    fn is_unbroken(&self, context: &Context, text: &str) -> Asked<bool> {
        let Membership { definition, tester } = *self;
        let second = definition.second.iter();
        let is_doubtful =
            definition.has_new_mark(text) || !tester.is_spaced && text.contains(is_mark);
        if !tester.fits(context, &[text])?
            || is_doubtful && second.clone().any_ok(|it| Ok(!tester.fits(it, &[text])?))?
        {
            return Ok(false);
        }
        if tester.takes_any_word() && definition.starts_with(Sort::Letter) {
            // `a-b` is one name if `-` is one, and `a;b` is none since `;` opens a comment.
            return text.matches(is_mark).all_ok(|mark| {
                Ok(tester.fits(context, &[mark])? && !tester.fits(context, &[mark, tester.junk])?)
            });
        }
        let is_number = text.starts_with(|c: char| c.is_ascii_digit());
        let mut kinds = BTreeSet::new();
        let doubtful = gaps(text).filter(|&(at, left, right)| {
            let is_unit =
                is_number && (Sort::of(left), Sort::of(right)) == (Sort::Digit, Sort::Letter);
            let is_shown = definition.joints.contains(&joint(text, (at, left, right)));
            tester.is_spaced
                && !is_shown
                && (is_unit || !is_word(left) || !is_word(right))
                && kinds.insert(joint(text, (at, left, right)))
        });
        doubtful.all_ok(|&(at, ..)| {
            [context].into_iter().chain(second.clone()).any_ok(|context| {
                Ok(!tester.fits(context, &[&text[..at], " ", &text[at..]])?
                    && tester.fits(context, &[text])?)
            })
        })
    }

    /// Whether the free text that opens `text`, which fits the context, closes just at its end.
    fn is_closed_at_end(&self, text: &str) -> Asked<bool> {
        let Membership { definition, tester } = *self;
        let is_open = |at: usize| self.fits(&[&text[..at], tester.junk]);
        // A closer further on in the context would close a token that is still open.
        let may_run_on = definition.context.right().contains(|c| definition.closes_with(c));
        if may_run_on && !self.fits(&[tester.junk])? && is_open(text.len())? {
            return Ok(false);
        }
        if !text.ends_with(|c| definition.closes_with(c)) && self.fits(&[tester.junk])? {
            return Ok(false);
        }
        let goes_on = |at: usize| match tester.is_spaced {
            true => Ok(!self.fits(&[&text[..at], " ", &text[at..]])?),
            false => Ok(text[at..].starts_with(|c| definition.closes_with(c))),
        };
        let closers =
            gaps(text).filter(|it| it.0 > definition.opener.len() && definition.closes_with(it.1));
        closers.take(tuning::CLOSERS_TRIED).all_ok(|&(at, ..)| {
            Ok(!self.fits(&[&text[..at]])?
                || is_open(at)? && !self.fits(&[tester.junk])?
                || goes_on(at)?)
        })
    }
}

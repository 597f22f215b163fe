//! The surface of a language: its layout, comments, script and kind of keywords.

use std::fmt;

use fastrand::Rng;

use super::{Family, escape, literal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Blanks and line ends are trivia.
    Free,
    /// Blanks are trivia, and a line end is a token.
    Lines,
    /// Nothing is trivia. Keywords bring their own single spaces.
    Tight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    Ascii,
    Accented,
    Greek,
    Cyrillic,
    Kana,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keywords {
    Reserved,
    /// Some are names wherever the keyword cannot stand.
    Soft,
    Caseless,
    Capitals,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Comment {
    Line(&'static str),
    /// Its closer is two different characters.
    Block(&'static str, &'static str),
    Nested(&'static str, &'static str),
}

pub struct Habits {
    pub layout: Layout,
    pub script: Script,
    pub keywords: Keywords,
    /// The inside of the class of skipped characters.
    blanks: &'static str,
    comments: Vec<Comment>,
}

impl Habits {
    pub fn new(rng: &mut Rng, family: Family) -> Self {
        use {Keywords::*, Layout::*, Script::*};
        let layouts: &[Layout] = match family {
            Family::Fields => &[Tight],
            Family::Table => &[Tight, Tight, Lines],
            Family::Settings => &[Lines, Lines, Lines, Free, Tight],
            Family::Program | Family::Schema => &[Free, Free, Free, Free, Lines, Lines, Tight],
            _ => &[Free, Free, Free, Tight],
        };
        let layout = pick(rng, layouts);
        let script =
            if rng.u8(..5) == 0 { pick(rng, &[Accented, Greek, Cyrillic, Kana]) } else { Ascii };
        let keywords = match pick(rng, &[Reserved, Reserved, Reserved, Soft, Caseless, Capitals]) {
            Soft if layout == Tight => Reserved,
            Caseless | Capitals if script == Kana => Reserved,
            other => other,
        };
        let blanks = match layout {
            Free => pick(rng, &[r" \t\r\n", r" \t\r\n", r" \t\n", r" \n", " ", r" \t\r\n,"]),
            Lines => pick(rng, &[r" \t", " "]),
            Tight => "",
        };
        let mut comments = Vec::new();
        if (layout == Lines || blanks.contains('n')) && rng.u8(..5) < 3 {
            comments.push(Comment::Line(pick(rng, &["#", "#", "//", "--", ";", "%", "!", "::"])));
        }
        if layout != Tight && rng.u8(..3) == 0 {
            let pairs = [("/*", "*/"), ("(*", "*)"), ("{-", "-}"), ("#|", "|#"), ("<#", "#>")];
            let (open, close) = pick(rng, &pairs);
            let nested = rng.u8(..3) == 0;
            comments.push(if nested {
                Comment::Nested(open, close)
            } else {
                Comment::Block(open, close)
            });
            comments.retain(|it| !matches!(it, Comment::Line(mark) if open.starts_with(mark)));
        }
        Self { layout, script, keywords, blanks, comments }
    }

    /// The punctuation that trivia uses up.
    pub fn marks(&self) -> Vec<String> {
        let openers = self.comments.iter().filter_map(|comment| match comment {
            Comment::Line(open) => Some(*open),
            _ => None,
        });
        openers.chain(self.blanks.contains(',').then_some(",")).map(str::to_owned).collect()
    }

    /// Whether text that starts like this would be skipped.
    pub fn skips(&self, text: &str) -> bool {
        self.marks().iter().any(|mark| text.starts_with(mark))
    }

    /// The declarations of what is skipped.
    pub fn trivia(&self) -> String {
        let blanks = (!self.blanks.is_empty()).then(|| format!("/[{}]+/", self.blanks));
        let comments = self.comments.iter().map(|comment| match *comment {
            Comment::Line(open) => format!(r"/{}[^\n]*/", escape(open)),
            Comment::Nested(open, close) => {
                format!("nested {} to {}", literal(open), literal(close))
            }
            Comment::Block(open, close) => {
                let (open, a, b) = (escape(open), escape(&close[..1]), escape(&close[1..]));
                format!("/{open}([^{a}]|{a}+[^{a}{b}])*{a}+{b}/")
            }
        });
        blanks.into_iter().chain(comments).map(|pattern| format!("skip = {pattern} ;\n")).collect()
    }
}

impl fmt::Display for Habits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?} {:?}", self.layout, self.script, self.keywords)?;
        self.comments.iter().try_for_each(|comment| {
            f.write_str(match comment {
                Comment::Line(_) => " line",
                Comment::Block(..) => " block",
                Comment::Nested(..) => " nested",
            })
        })
    }
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

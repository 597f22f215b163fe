//! Random languages that a person might have designed.
//!
//! A seed picks a [`Family`] of structure and, independently, the [`Habits`] of its surface. The
//! result is a grammar, whose interpreter is the oracle.

mod corpus;
mod families;
mod habits;
mod lexemes;
mod phrases;
mod score;

use fastrand::Rng;
use ostend_grammar::Checked;

pub use self::corpus::Corpus;
use self::families::Family;
use self::habits::Habits;
pub use self::score::Score;

/// A target for the learner.
pub struct Language {
    /// Its family and habits, in a few words.
    pub summary: String,
    pub grammar: Checked,
    pub corpus: Corpus,
}

impl Language {
    /// The same seed gives the same language.
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let family = Family::ALL[(seed % Family::ALL.len() as u64) as usize];
        // A design can clash, as when an operator opens a comment. Its designer would try again.
        loop {
            let mut design = Design::new(rng.fork(), family);
            design.start(family);
            let summary = format!("{family:?} {}", design.habits).to_lowercase();
            if let Some(grammar) = design.finish()
                && let Some(corpus) = Corpus::new(&grammar, seed)
            {
                return Self { summary, grammar, corpus };
            }
        }
    }
}

/// A grammar while it is being written.
struct Design {
    rng: Rng,
    habits: Habits,
    /// Each rule or token with its name; the start rule comes first.
    definitions: Vec<(&'static str, String)>,
    /// Literals that have a meaning already.
    taken: Vec<String>,
    soft_keywords: Vec<String>,
}

impl Design {
    fn new(mut rng: Rng, family: Family) -> Self {
        let habits = Habits::new(&mut rng, family);
        let taken = habits.marks();
        Self { rng, habits, definitions: Vec::new(), taken, soft_keywords: Vec::new() }
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    /// Defines a rule or token when it is first asked for, and gives its name.
    fn define(&mut self, name: &'static str, body: impl FnOnce(&mut Self) -> String) -> String {
        if self.definitions.iter().all(|(known, _)| *known != name) {
            let index = self.definitions.len();
            self.definitions.push((name, String::new()));
            self.definitions[index].1 = body(self);
        }
        name.to_owned()
    }

    /// What `part` writes, with this chance, and otherwise nothing.
    fn maybe(&mut self, percent: u8, part: impl FnOnce(&mut Self) -> String) -> String {
        if self.chance(percent) { part(self) } else { String::new() }
    }

    fn finish(self) -> Option<Checked> {
        let mut text = "ostend 1\n".to_owned();
        for (name, body) in &self.definitions {
            let role = if *name == "TEXT" { "contextual " } else { "" };
            text += &format!("{role}{name} = {body} ;\n");
        }
        if !self.soft_keywords.is_empty() {
            text += &format!("contextual {} ;\n", self.soft_keywords.join(" "));
        }
        text += &self.habits.trivia();
        let read = ostend_grammar::Grammar::read(&text);
        let mut grammar = read.unwrap_or_else(|error| panic!("{error}\n{text}"));
        grammar.mark_greedy_ll1();
        Checked::new(grammar).ok().filter(Checked::is_ll1)
    }
}

/// The alternatives that are not empty, as a choice.
fn any_of(alternatives: impl IntoIterator<Item = String>) -> String {
    alternatives.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" | ")
}

fn literal(text: &str) -> String {
    format!("{text:?}")
}

/// A regular expression for fixed text, to stand between slashes.
fn escape(text: &str) -> String {
    regex_syntax::escape(text).replace('/', r"\/")
}

//! Where an oracle departs from the syntax that its user means: it is lenient.

mod habit;
mod leniency;
mod nul;

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;

use self::habit::Habit;
use crate::oracle::{Oracle, Stop, Supervisor, Verdict};
use crate::{Example, LearnError, Learned, Options};

/// Runs `learner`, and adds what the user should know of the oracle.
pub(crate) fn learn(
    examples: &[Example],
    oracle: &mut dyn Oracle,
    options: &Options,
    learner: impl FnMut(&mut dyn Oracle, &Options) -> Result<Learned, LearnError>,
) -> Result<Learned, LearnError> {
    if !nul::ends_input(examples, oracle) {
        return learn_with_rejects(examples, oracle, options, learner);
    }
    let mut learned = learn_with_rejects(examples, &mut nul::WithoutNul(oracle), options, learner)?;
    nul::record(&mut learned);
    Ok(learned)
}

/// An input to reject means others like it, but only a grammar can say what is alike. So the
/// oracle's own language is learned first. Its grammar shows what each such input does that no
/// example does, and the second run has an oracle that refuses all that does the same.
fn learn_with_rejects(
    examples: &[Example],
    oracle: &mut dyn Oracle,
    options: &Options,
    mut learner: impl FnMut(&mut dyn Oracle, &Options) -> Result<Learned, LearnError>,
) -> Result<Learned, LearnError> {
    if options.rejects.is_empty() {
        let mut learned = learner(oracle, options)?;
        leniency::report(&mut learned, examples, oracle);
        return Ok(learned);
    }
    let mut remembering = Supervisor::new(oracle);
    let lenient = learner(&mut remembering, &Options { rejects: Vec::new(), ..options.clone() })?;
    let grammar =
        Checked::new(lenient.grammar).map_err(|it| LearnError::Invalid(it.to_string()))?;
    let parser = Interpreter::new(&grammar);
    let habits = habit::blame(&grammar, &parser, examples, &options.rejects);

    let mut strict = Strict { oracle: &mut remembering, parser, habits, rejects: &options.rejects };
    let mut learned = learner(&mut strict, options)?;
    leniency::report(&mut learned, examples, &mut strict);
    learned.notices.extend(strict.habits.iter().map(|(reject, habit)| {
        format!("Like {reject:?}, any input is rejected {}.", habit.describe(grammar.grammar()))
    }));
    learned.queries = remembering.answers().count();
    Ok(learned)
}

/// An oracle that refuses what has one of some habits.
struct Strict<'a> {
    oracle: &'a mut dyn Oracle,
    parser: Interpreter<'a>,
    /// Each with the input that it was learned from.
    habits: Vec<(&'a str, Habit)>,
    rejects: &'a [String],
}

impl Strict<'_> {
    fn allows(&self, input: &str) -> bool {
        let has_habit = |tree| {
            let found = habit::all(&tree);
            self.habits.iter().any(|(_, habit)| found.contains(habit))
        };
        self.rejects.iter().all(|it| it != input) && !self.parser.parse(input).is_ok_and(has_habit)
    }
}

impl Oracle for Strict<'_> {
    fn ask(&mut self, inputs: &[&str]) -> Result<Vec<Verdict>, Stop> {
        let allowed: Vec<bool> = inputs.iter().map(|input| self.allows(input)).collect();
        ask_allowed(self.oracle, inputs, &allowed)
    }
}

/// The oracle's verdicts on the inputs that are allowed, and a refusal of each other one.
fn ask_allowed(
    oracle: &mut dyn Oracle,
    inputs: &[&str],
    allowed: &[bool],
) -> Result<Vec<Verdict>, Stop> {
    let open = inputs.iter().zip(allowed).filter_map(|(input, allowed)| allowed.then_some(*input));
    let mut verdicts = oracle.ask(&open.collect::<Vec<_>>())?.into_iter();
    let verdict = |allowed: &bool| allowed.then(|| verdicts.next()).flatten();
    Ok(allowed.iter().map(verdict).map(|it| it.unwrap_or(Verdict::Reject)).collect())
}

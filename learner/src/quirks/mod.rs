//! Where an oracle departs from the syntax that its user means: it is lenient.

mod byte_order_mark;
mod feature;
mod filter;
mod leniency;
mod nul;
mod preamble;
mod trailer;

use ostend_grammar::interpret::{Interpreter, Tree};
use ostend_grammar::{Caveat, Checked};

use self::filter::Filter;
use self::trailer::ToTheEnd;
use crate::oracle::{Oracle, Supervisor};
use crate::{Example, LearnError, Learned, Options};

/// Runs `learner`, and adds what the user should know of the oracle.
pub(crate) fn learn(
    examples: &[Example],
    oracle: &mut dyn Oracle,
    options: &Options,
    mut learner: impl FnMut(&[Example], &mut dyn Oracle, &Options) -> Result<Learned, LearnError>,
) -> Result<Learned, LearnError> {
    // A grammar that is refined has its own start.
    let plain =
        options.refine.is_none().then(|| byte_order_mark::strip(examples, oracle)).flatten();
    let own = plain.as_deref().unwrap_or(examples);
    let mut learned =
        learn_what_is_read(own, oracle, options, |it, options| learner(own, it, options))?;
    if plain.is_some() {
        byte_order_mark::allow(&mut learned, examples, oracle);
    }
    Ok(learned)
}

/// Keeps the learner from texts that the oracle takes only because it does not read them.
fn learn_what_is_read(
    examples: &[Example],
    oracle: &mut dyn Oracle,
    options: &Options,
    learner: impl FnMut(&mut dyn Oracle, &Options) -> Result<Learned, LearnError>,
) -> Result<Learned, LearnError> {
    let (stops_at_nul, preamble) =
        (nul::ends_input(examples, oracle), preamble::find(examples, oracle));
    let allows = |input: &str| {
        let starts_well =
            |word| input.starts_with(word) || examples.iter().any(|it| it.text == input);
        !(stops_at_nul && input.contains('\0')) && preamble.is_none_or(starts_well)
    };
    let mut oracle = Filter { oracle, allows };
    let mut learned = match ToTheEnd::new(examples, &mut oracle) {
        Some(mut strict) => {
            let mut learned = learn_with_rejects(examples, &mut strict, options, learner)?;
            strict.record(&mut learned);
            learned
        }
        None => learn_with_rejects(examples, &mut oracle, options, learner)?,
    };
    if stops_at_nul {
        nul::record(&mut learned);
    }
    if preamble.is_some() {
        preamble::record(&mut learned);
    }
    Ok(learned)
}

/// Records first of all, and once, what the oracle takes and the grammar does not.
fn leave_out(learned: &mut Learned, reason: &str) {
    let caveat = Caveat::Inexact(reason.to_owned());
    if !learned.grammar.caveats.contains(&caveat) {
        learned.grammar.caveats.insert(0, caveat);
    }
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
    let features = feature::blame(&grammar, &parser, examples, &options.rejects);

    let is_blamed = |tree: Tree<'_>| {
        let found = feature::all(&tree);
        features.iter().any(|(_, feature)| found.contains(feature))
    };
    let allows = |input: &str| {
        options.rejects.iter().all(|it| it != input) && !parser.parse(input).is_ok_and(is_blamed)
    };
    let mut strict = Filter { oracle: &mut remembering, allows };
    let mut learned = learner(&mut strict, options)?;
    leniency::report(&mut learned, examples, &mut strict);
    learned.notices.extend(features.iter().map(|(reject, feature)| {
        format!("Like {reject:?}, any input is rejected {}.", feature.describe(grammar.grammar()))
    }));
    learned.queries = remembering.answers().count();
    Ok(learned)
}

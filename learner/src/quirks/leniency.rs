//! What oracles often take though their format does not allow it.

use ostend_grammar::Checked;
use ostend_grammar::interpret::Interpreter;

use crate::oracle::{Oracle, Verdict};
use crate::{Example, Learned};

/// No syntax goes on like this.
pub(super) const JUNK: &str = " )]}>\"'\\ ?(";

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

/// The shortest example that is not blank.
pub(super) fn shortest_example(examples: &[Example]) -> Option<&str> {
    let texts = examples.iter().map(|example| example.text.as_str());
    texts.filter(|text| !is_blank(text)).min_by_key(|text| (text.len(), *text))
}

/// Adds a notice for each such thing that the oracle accepts and no example shows.
pub(super) fn report(learned: &mut Learned, examples: &[Example], oracle: &mut dyn Oracle) {
    let texts = || examples.iter().map(|example| example.text.as_str());
    let Some(one) = shortest_example(examples).filter(|_| learned.stopped.is_none()) else {
        return;
    };
    let probes = [
        String::new(),
        format!("{one}{one}"),
        format!("{one}{JUNK}"),
        format!("{JUNK}{one}"),
        format!("{one}\0"),
        format!("{one}\u{1}"),
        // An example may end in a comment, which takes anything up to the end of its line.
        format!("{one}\n{JUNK}"),
    ];
    let Ok(verdicts) = oracle.ask(&probes.each_ref().map(String::as_str)) else { return };
    learned.queries += probes.len();
    let takes = |index: usize| verdicts.get(index) == Some(&Verdict::Accept);
    let [empty, doubled, junk_after, junk_before, nul, control, junk_below] =
        std::array::from_fn(takes);
    let junk_after = junk_after && junk_below;

    let found = [
        (empty && !texts().any(is_blank), "empty input"),
        (
            doubled && !junk_after && is_one_part(learned, texts(), &probes[1]),
            "several documents in a row",
        ),
        (junk_after && !junk_before, "trailing junk"),
        (nul && !control, "a NUL at the end"),
    ];
    let found: Vec<&str> =
        found.into_iter().filter_map(|(is_so, what)| is_so.then_some(what)).collect();
    if !found.is_empty() {
        learned.notices.push(format!(
            "The oracle is lenient: it accepts {}. If that is not meant, give such inputs with `--reject` or `--reject-text`.",
            found.join(", ")
        ));
    }
}

/// Whether the start rule has as many parts in each example, and more in `doubled`. Where it is a
/// list of lines or statements, the examples differ.
fn is_one_part<'t>(
    learned: &Learned,
    examples: impl Iterator<Item = &'t str>,
    doubled: &str,
) -> bool {
    let Ok(grammar) = Checked::new(learned.grammar.clone()) else { return false };
    let parser = Interpreter::new(&grammar);
    let parts =
        |text: &str| parser.parse(text).map_or(usize::MAX, |it| it.root().children().count());
    let doubled = parts(doubled);
    let counts: Vec<usize> = examples.map(parts).collect();
    counts.iter().all(|&count| count == counts[0] && count < doubled)
}

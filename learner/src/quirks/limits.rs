//! Refusals that are due to an oracle's limit on length, depth or the size of numbers, and say nothing about syntax.

use ostend_grammar::Checked;
use ostend_grammar::interpret::{Event, Interpreter, Node};

use crate::asker::Asker;
use crate::ending;

/// A language that nests less deeply than this does so by its syntax.
const MIN_DEPTH_LIMIT: usize = 4;

/// A limit on numbers of fewer digits than this is counted in states, like that on a month.
const LONG_NUMBER: usize = 7;

/// Whether the oracle refuses even a valid text that is padded to the length of `text`.
pub(crate) fn is_too_long(asker: &Asker, text: &str) -> bool {
    if text.len() <= asker.longest_accepted() {
        return false;
    }
    let accepted = asker.accepted().into_iter().filter(|it| !it.is_empty());
    let Some(shortest) = accepted.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))) else {
        return false;
    };
    let padded = |length: usize| shortest.clone() + &" ".repeat(length - shortest.len());
    asker.accepts(&padded(shortest.len() + 2)) && !asker.accepts(&padded(text.len()))
}

/// A limit of the oracle that tests have run into.
#[derive(Clone)]
pub(crate) struct Limit {
    /// A sentence of the grammar that is refused only for it.
    pub witness: String,
    pub notice: String,
}

/// Takes out of `differences`, shortest first, those that are past a limit, and says which it is.
pub(crate) fn set_aside(
    asker: &Asker,
    grammar: &Checked,
    differences: &mut Vec<String>,
) -> Option<Limit> {
    let parser = Interpreter::new(grammar);
    let is_refused = |text: &str| asker.known(text) == Some(false);
    differences.iter().find(|text| is_refused(text))?;

    let too_long: Vec<String> =
        differences.extract_if(.., |text| is_refused(text) && is_too_long(asker, text)).collect();
    let length_limit = too_long.into_iter().next().map(|witness| {
        let longest = asker.longest_accepted();
        let notice = format!(
            "The oracle seems to limit length: it accepted nothing longer than {longest} bytes."
        );
        Limit { witness, notice }
    });

    let deepest = || asker.accepted().iter().map(|text| depth(&parser, text)).max().unwrap_or(0);
    let is_deep = |text: &str, limit: usize| {
        limit >= MIN_DEPTH_LIMIT && is_refused(text) && depth(&parser, text) > limit
    };
    let mut depth_limit = || {
        differences.iter().find(|text| is_deep(text, MIN_DEPTH_LIMIT))?;
        let limit = deepest();
        // A text that is wrong in some other way loses its depth when it is shrunk.
        let witness =
            ending::shrink(asker, grammar, differences.iter().find(|it| is_deep(it, limit))?);
        let limit = Some(deepest()).filter(|&limit| is_deep(&witness, limit))?;
        differences.retain(|text| !is_deep(text, limit));
        let notice = format!(
            "The oracle seems to limit depth: it accepted nothing nested deeper than {limit}."
        );
        Some(Limit { witness, notice })
    };
    let depth_limit = depth_limit();

    let too_large =
        differences.extract_if(.., |text| is_refused(text) && has_too_large_number(asker, text));
    let value_limit = too_large.collect::<Vec<_>>().first().map(|text| Limit {
        witness: ending::shrink(asker, grammar, text),
        notice: "The oracle seems to limit the size of numbers, which the grammar does not."
            .to_owned(),
    });
    depth_limit.or(length_limit).or(value_limit)
}

/// Whether the oracle takes a refused text once its long numbers are smaller, but just as long.
fn has_too_large_number(asker: &Asker, text: &str) -> bool {
    let runs = || text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let is_long = |run: &[u8]| run.len() >= LONG_NUMBER && run[0].is_ascii_digit();
    let accepts_with = |first: u8, rest: u8| {
        let other = |run: &[u8]| [vec![first], vec![rest; run.len() - 1]].concat();
        let bytes = runs().flat_map(|run| if is_long(run) { other(run) } else { run.to_vec() });
        String::from_utf8(bytes.collect()).is_ok_and(|changed| asker.accepts(&changed))
    };
    runs().any(is_long)
        && !accepts_with(b'9', b'9')
        && (accepts_with(b'0', b'0') || accepts_with(b'1', b'0'))
}

/// How many phrases that start and end with a token of their own enclose each other in `text`.
fn depth(parser: &Interpreter<'_>, text: &str) -> usize {
    let Ok(tree) = parser.parse(text) else { return 0 };
    let encloses = |node: Node<'_>| {
        let mut parts = node.children().map(|child| child.kind().token().is_some());
        parts.next() == Some(true) && parts.last() == Some(true)
    };
    let (mut depth, mut deepest) = (0, 0);
    for event in tree.root().walk() {
        match event {
            Event::Enter(node) => depth += usize::from(encloses(node)),
            Event::Leave(node) => depth -= usize::from(encloses(node)),
        }
        deepest = deepest.max(depth);
    }
    deepest
}

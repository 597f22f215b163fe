//! Holds a generated parser to the interpreter, and its trees to their promises.

use std::ops::Range;

use ostend_grammar::interpret::{self, Interpreter};
use ostend_grammar::{Checked, Pattern, Sampler};
use ostend_runtime::descent::UNWATCHED;
use ostend_runtime::view::{KindOf, Rule};
use ostend_runtime::{Error, Kind, Memory, Node, Parsed, Parser, Scanned, Tree};

/// Goes through a view's accessors, and notes where each token that it reaches starts.
pub(crate) trait Visit {
    fn visit(self, seen: &mut Vec<usize>);
}

impl<K: Kind> Visit for Node<'_, K> {
    fn visit(self, seen: &mut Vec<usize>) {
        assert!(!self.kind().is_rule(), "{self:?} has no typed view");
        seen.push(self.span().start);
    }
}

/// Sentences of a grammar, texts one edit from those, and texts with many errors.
pub(crate) fn inputs(checked: &Checked, count: usize) -> Vec<String> {
    let mut sampler = Sampler::new(checked, 1);
    let mut inputs = sampler.cover();
    inputs.truncate(count);
    inputs.extend(["", " ", "\u{FEFF}"].map(String::from));
    for _ in 0..count {
        let sample = sampler.sample_lexemes().expect("the grammar has a sentence");
        let edits = [(); 3].map(|()| sampler.mutate(&sample));
        inputs.extend([sample.text, edits.concat()]);
        inputs.extend(edits);
    }
    inputs
}

pub(crate) type Id = (bool, usize);

fn id(kind: impl Kind) -> Id {
    (kind.is_rule(), kind.index())
}

pub(crate) fn shape<K: Kind>(
    tree: &Tree<'_, K>,
    label: fn(K::Label) -> usize,
) -> Vec<(Id, Option<usize>, Range<usize>, usize)> {
    let nodes = tree.root().descendants();
    nodes
        .map(|it| (id(it.kind()), it.label().map(label), it.span(), it.children().count()))
        .collect()
}

fn facts<K: Kind>(error: &Error<K>) -> (String, Range<usize>, Id, Vec<Id>) {
    let expected = error.expected().iter().copied().map(id).collect();
    (error.to_string(), error.span(), id(error.found()), expected)
}

/// Compares the parser that starts at `R` with the interpreter of `grammar`.
pub(crate) fn check<R: Rule>(
    grammar: &str,
    label: fn(<KindOf<R> as Kind>::Label) -> usize,
    visit: fn(&Parsed<'_, R>, &mut Vec<usize>),
) where
    KindOf<R>: Scanned,
{
    let checked = Checked::read(grammar, "grammar").unwrap();
    let (interpreter, parser) = (Interpreter::new(&checked), Parser::<R>::new());
    // Under a lower limit, the rule functions would not even start.
    let limit = UNWATCHED + 2;
    let (shallow_interpreter, shallow) =
        (interpreter.clone().with_max_depth(limit), Parser::<R>::new().with_max_depth(limit));
    let mut memory = Memory::default();
    for text in &inputs(&checked, 16) {
        let context = || format!("on {text:?} with\n{grammar}");
        let wanted = interpreter.parse(text);
        let wanted = wanted.as_ref().map(|it| shape(it, interpret::Label::index)).map_err(facts);
        let parsed = parser.parse_in(text, std::mem::take(&mut memory));
        let got = parsed.as_ref().map(|it| shape(it.untyped(), label)).map_err(facts);
        assert_eq!(got, wanted, "{}", context());
        assert_eq!(parser.validate(text).err().as_ref().map(facts), got.err(), "{}", context());
        assert_eq!(
            shallow.validate(text).map_err(|it| facts(&it)),
            shallow_interpreter.validate(text).map_err(|it| facts(&it)),
            "{}",
            context()
        );

        let ((tree, errors), (wanted_tree, wanted_errors)) =
            (parser.recover(text), interpreter.recover(text));
        assert_eq!(
            (shape(&tree, label), errors.iter().map(facts).collect::<Vec<_>>()),
            (
                shape(&wanted_tree, interpret::Label::index),
                wanted_errors.iter().map(facts).collect()
            ),
            "{}",
            context()
        );

        let leading = wanted_tree.root().tokens().flat_map(|it| interpreter.leading_comments(it));
        let comments = leading.chain(interpreter.trailing_comments(&wanted_tree));
        assert_eq!(
            Vec::from_iter(tree.comments().map(|it| (id(it.kind), it.span))),
            Vec::from_iter(comments.map(|it| (id(it.kind), it.span))),
            "{}",
            context()
        );

        if let Ok(parsed) = parsed {
            let pieces =
                tree.root().tokens().map(Node::text).chain(tree.comments().map(|it| it.text));
            let solid = |text: &str| text.chars().filter(|c| !c.is_whitespace()).count();
            assert_eq!(pieces.map(solid).sum::<usize>(), solid(text), "{}", context());
            let mut seen = Vec::new();
            visit(&parsed, &mut seen);
            assert_views_reach_each_token_once(&checked, &wanted_tree, seen, &context());
            memory = parsed.into_memory();
        }
    }
}

/// Only a literal may be out of the accessors' reach.
fn assert_views_reach_each_token_once(
    checked: &Checked,
    tree: &interpret::Tree<'_>,
    mut seen: Vec<usize>,
    context: &str,
) {
    seen.sort_unstable();
    let is_due = |token: &interpret::Node<'_>| {
        let pattern = &checked.grammar().tokens[token.kind().token().unwrap().0].pattern;
        !matches!(pattern, Pattern::Literal { .. }) || seen.contains(&token.span().start)
    };
    let due: Vec<usize> = tree.root().tokens().filter(is_due).map(|it| it.span().start).collect();
    assert_eq!(seen, due, "{context}");
}

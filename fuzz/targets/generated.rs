//! Generated parsers give the interpreter's trees and errors on any text.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Sampler};
use ostend_runtime::view::Rule;
use ostend_runtime::{Error, Kind, Parser, Tree};

type Check = fn(&Interpreter<'_>, &str);

include!(concat!(env!("OUT_DIR"), "/parsers.rs"));

static GRAMMARS: LazyLock<Vec<Checked>> =
    LazyLock::new(|| PARSERS.iter().map(|it| Checked::read(it.0, "grammar").unwrap()).collect());

/// For each grammar, its interpreter and some texts into which the fuzzer splices its own.
static HOSTS: LazyLock<Vec<(Interpreter<'static>, Vec<String>)>> = LazyLock::new(|| {
    let host = |checked| {
        let mut sampler = Sampler::new(checked, 0);
        let samples = (0..63).filter_map(|_| sampler.sample());
        (Interpreter::new(checked), [String::new()].into_iter().chain(samples).collect())
    };
    GRAMMARS.iter().map(host).collect()
});

fuzz_target!(|bytes: &[u8]| {
    if let [grammar, sample, at, cut, inserted @ ..] = bytes {
        let grammar = usize::from(*grammar) % PARSERS.len();
        let (interpreter, samples) = &HOSTS[grammar];
        let mut text = samples[usize::from(*sample) % samples.len()].clone();
        let start = text.floor_char_boundary(usize::from(*at));
        let end = text.floor_char_boundary(start + usize::from(*cut));
        text.replace_range(start..end, &String::from_utf8_lossy(inserted));
        PARSERS[grammar].1(interpreter, &text);
    }
});

fn agree<R: Rule>(interpreter: &Interpreter<'_>, text: &str) {
    let parser = Parser::<R>::new();
    let wanted = interpreter.parse(text).map(|tree| nodes(&tree)).map_err(|it| shown(&it));
    assert_eq!(parser.parse(text).map(|it| nodes(it.untyped())).map_err(|it| shown(&it)), wanted);
    assert_eq!(interpreter.accepts(text), wanted.is_ok());
    assert_eq!(parser.validate(text).err().as_ref().map(shown), wanted.err());

    let (ours, theirs) = (parser.recover(text), interpreter.recover(text));
    assert_eq!(nodes(&ours.0), nodes(&theirs.0));
    assert!(ours.1.iter().map(shown).eq(theirs.1.iter().map(shown)));
    let pieces = ours.0.root().tokens().flat_map(|token| [token.leading_trivia(), token.text()]);
    assert_eq!(String::from_iter(pieces.chain([ours.0.trailing_trivia()])), text);
}

fn nodes<K: Kind>(tree: &Tree<'_, K>) -> Vec<(usize, usize, usize, usize)> {
    let nodes = tree.root().descendants();
    nodes
        .map(|it| (it.kind().index(), it.span().start, it.span().end, it.descendants().len()))
        .collect()
}

fn shown<K: Kind>(error: &Error<K>) -> String {
    format!("{:?} {error}", error.span())
}

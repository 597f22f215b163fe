//! Any text is an error with places inside it, or a grammar that prints, samples and exports.

#![no_main]

use libfuzzer_sys::fuzz_target;
use ostend_grammar::export::{Format, export};
use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{Checked, Grammar, Sampler, diagram};

fuzz_target!(|bytes: &[u8]| {
    if let Ok(text) = str::from_utf8(bytes) {
        check(text);
    }
});

fn check(text: &str) {
    if let Ok(grammar) = Grammar::read(text) {
        assert_eq!(Grammar::read(&grammar.to_string()), Ok(grammar));
    }
    let checked = match Checked::read(text, "fuzz.ostend") {
        Ok(checked) => checked,
        Err(error) => {
            assert!(error.places.iter().all(|place| text.get(place.span.clone()).is_some()));
            return;
        }
    };
    let mut normal = checked.grammar().clone();
    normal.normalize();
    let normal = Checked::read(&normal.to_string(), "normal.ostend").unwrap();
    let parsers = [&checked, &normal].map(Interpreter::new);
    let mut sampler = Sampler::new(&checked, 0);
    for sample in (0..3).map_while(|_| sampler.sample()) {
        assert!(parsers.iter().all(|parser| parser.accepts(&sample)), "{sample:?}");
    }
    // One back end an input keeps the runs short.
    match Format::ALL.get(text.len() % (Format::ALL.len() + 1)) {
        Some(&format) => drop(export(&checked, format, "Fuzz")),
        None => drop(diagram::svg(&checked)),
    }
}

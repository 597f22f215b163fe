//! Prints the tree of a JSON file, with a parser that nobody wrote a grammar for.
//!
//! Without an argument, it prints the learned grammar and the tree of a short text.

use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, fs};

mod json {
    include!(concat!(env!("OUT_DIR"), "/json.rs"));
}

const GRAMMAR: &str = include_str!(concat!(env!("OUT_DIR"), "/json.ostend"));
const TEXT: &str = r#"{"learned": [true, -1.5e3]}"#;

fn main() -> ExitCode {
    let output = match env::args().nth(1) {
        Some(path) => fs::read_to_string(&path)
            .map_err(|error| format!("{path}: {error}"))
            .and_then(|text| tree(&text).map_err(|error| format!("{path}:{error}"))),
        None => tree(TEXT)
            .map(|tree| format!("{GRAMMAR}\n{TEXT}\n\n{tree}"))
            .map_err(|it| it.to_string()),
    };
    match output
        .and_then(|text| io::stdout().write_all(text.as_bytes()).map_err(|it| it.to_string()))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn tree(text: &str) -> Result<String, json::Error> {
    Ok(format!("{:?}", json::parse(text)?))
}

#[test]
fn the_learned_parser_agrees_with_serde_json_around_an_unseen_text() {
    let text = r#" {"a\u00E9\/": [-0.10E+2, 7, {}, [null]], "": false} "#;
    let inserted = (0..0x80).map(char::from).chain(['é', '\u{2028}', '\u{FEFF}', '😀']);
    for (at, c) in inserted.flat_map(|c| (0..text.len()).map(move |at| (at, c))) {
        let (before, here, after) = (&text[..at], &text[at..], &text[at + 1..]);
        for edited in [format!("{before}{c}{here}"), format!("{before}{c}{after}")] {
            let is_json = serde_json::from_str::<serde::de::IgnoredAny>(&edited).is_ok();
            assert_eq!(json::validate(&edited).is_ok(), is_json, "{edited:?}");
        }
    }
}

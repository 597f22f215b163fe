//! The tutorial's oracle: a validator for a small format, of the kind that comes with no grammar.
//!
//! `menu FILE` exits with 0 if the file is valid. `menu --serve` is a persistent oracle.

use std::io::{self, BufRead, Read};
use std::process::ExitCode;
use std::{env, fs};

fn main() -> io::Result<ExitCode> {
    let argument = env::args().nth(1).ok_or(io::Error::other("usage: menu FILE | --serve"))?;
    if argument != "--serve" {
        let valid = is_valid(&fs::read_to_string(argument)?);
        return Ok(if valid { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    let (mut stdin, mut length) = (io::stdin().lock(), String::new());
    while stdin.read_line(&mut length)? > 0 {
        let mut input = vec![0; length.trim().parse().map_err(io::Error::other)?];
        stdin.read_exact(&mut input)?;
        println!("{}", u8::from(is_valid(&String::from_utf8_lossy(&input))));
        length.clear();
    }
    Ok(ExitCode::SUCCESS)
}

fn is_valid(text: &str) -> bool {
    entry(text).is_some_and(|rest| skip(rest).is_empty())
}

/// Reads a name, and then a price or a group of entries. Like the rest, it gives what is left.
fn entry(text: &str) -> Option<&str> {
    let rest = name(text)?;
    if let Some(price) = after(rest, "=") {
        let rest = digits(skip(price))?;
        return after(tags(rest).unwrap_or(rest), ";");
    }
    let mut rest = after(rest, "{")?;
    while after(rest, "}").is_none() {
        rest = entry(rest)?;
    }
    after(rest, "}")
}

fn tags(text: &str) -> Option<&str> {
    let mut rest = name(after(text, "[")?)?;
    while let Some(next) = name(rest) {
        rest = next;
    }
    after(rest, "]")
}

fn name(text: &str) -> Option<&str> {
    let (name, rest) = after(text, "\"")?.split_once('"')?;
    (!name.contains('\n')).then_some(rest)
}

fn digits(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (rest.len() < text.len()).then_some(rest)
}

fn after<'a>(text: &'a str, mark: &str) -> Option<&'a str> {
    skip(text).strip_prefix(mark)
}

fn skip(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '\r', '\n'])
}

//! Telling a grammar file that is as ostend wrote it from one that has been edited.
//!
//! A comment at the top holds a checksum of all the other lines. It ignores what an editor or a
//! checkout changes unasked: a byte order mark, line endings, blank lines and indentation.

use ostend_grammar::Grammar;
use xxhash_rust::xxh3::xxh3_64;

use crate::examples::lines;

const SEAL: &str = "Learned by ostend, which tells by this checksum whether you have edited it: ";

/// The text of `grammar`, with a seal.
pub fn sealed(mut grammar: Grammar) -> String {
    grammar.comments.retain(|comment| !is_seal(comment));
    let seal = seal_of(&grammar.to_string());
    grammar.comments.insert(0, seal);
    grammar.to_string()
}

/// Whether the text of a grammar file has a seal that matches it.
pub fn is_untouched(text: &str) -> bool {
    let seal = seal_of(text);
    lines(text).any(|(_, line)| content(line) == seal)
}

/// Whether a comment, or a line of a file, is a seal.
pub fn is_seal(line: &str) -> bool {
    let checksum = content(line).strip_prefix(SEAL);
    checksum.is_some_and(|checksum| checksum.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn content(line: &str) -> &str {
    line.trim().trim_start_matches("# ")
}

fn seal_of(text: &str) -> String {
    format!("{SEAL}{}", checksum(text, is_seal))
}

/// Eight hexadecimal digits for the lines of `text`, apart from those that `hold` the checksum.
pub fn checksum(text: &str, hold: impl Fn(&str) -> bool) -> String {
    let lines = lines(text).map(|(_, line)| line.trim()).filter(|line| !hold(line));
    format!("{:08x}", xxh3_64(lines.collect::<Vec<_>>().join("\n").as_bytes()) as u32)
}

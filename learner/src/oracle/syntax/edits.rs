//! Edits of a text that need no knowledge of its language.

use std::ops::Range;

/// Where the words of `text` are.
pub fn words(text: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    for (at, character) in text.char_indices() {
        let end = at + character.len_utf8();
        match words.last_mut().filter(|last| last.end == at) {
            Some(last) if character.is_alphanumeric() || character == '_' => last.end = end,
            _ if character.is_alphabetic() => words.push(at..end),
            _ => {}
        }
    }
    words
}

/// `text` with one more letter in each of `words`, which are in order: `size` becomes `sizeq`.
pub fn renamed(text: &str, words: &[Range<usize>]) -> String {
    let (mut edited, mut done) = (String::new(), 0);
    for word in words {
        edited.push_str(&text[done..word.end]);
        edited.push(if text[word.clone()].contains(char::is_lowercase) { 'q' } else { 'Q' });
        done = word.end;
    }
    edited + &text[done..]
}

/// Where a line of `text` starts, or if it has only one, what follows a blank.
pub fn cuts(text: &str) -> Vec<usize> {
    let text = text.trim_end();
    let separator = if text.contains('\n') { '\n' } else { ' ' };
    [0].into_iter().chain(text.match_indices(separator).map(|(at, _)| at + 1)).collect()
}

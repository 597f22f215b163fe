//! The examples as words, and as a tree of their prefixes.

use ostend_grammar::decide::Letter;

/// Distinct words, shortest first.
pub(super) struct Sample<'w> {
    pub words: Vec<&'w [Letter]>,
    /// One more than the greatest letter.
    pub letters: usize,
    /// The distinct non-empty prefixes, each after the one that it extends.
    pub prefixes: Vec<Prefix>,
}

/// A prefix of a word. Prefix `n` is at position `n - 1`, and prefix 0 is the empty one.
#[derive(Clone, Copy)]
pub(super) struct Prefix {
    pub parent: usize,
    pub last: Letter,
    /// Whether it is a whole word.
    pub is_word: bool,
}

impl<'w> Sample<'w> {
    pub fn new(words: impl IntoIterator<Item = &'w [Letter]>) -> Self {
        let mut words: Vec<_> = words.into_iter().collect();
        words.sort();
        words.dedup();
        let mut prefixes = Vec::new();
        let mut path = vec![0];
        let mut previous: &[Letter] = &[];
        for &word in &words {
            let shared = word.iter().zip(previous).take_while(|(a, b)| a == b).count();
            path.truncate(shared + 1);
            for (at, &last) in word.iter().enumerate().skip(shared) {
                prefixes.push(Prefix { parent: path[at], last, is_word: at + 1 == word.len() });
                path.push(prefixes.len());
            }
            previous = word;
        }
        words.sort_by_key(|word| word.len());
        let letters = prefixes.iter().map(|prefix| prefix.last.0 + 1).max().unwrap_or(0);
        Self { words, letters, prefixes }
    }
}

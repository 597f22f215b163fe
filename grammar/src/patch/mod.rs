//! Prints a grammar as an edit of an earlier file, whose layout stays where nothing has changed.

mod reword;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use self::reword::reworded;
use crate::Grammar;
use crate::notation::{ItemSpan, Lexer, read, with_line_feeds};

/// The items of a file.
struct Items<'t> {
    text: &'t str,
    /// Each one's key and place, in order. The key is the name that it defines, or else its words.
    list: Vec<(String, Range<usize>)>,
    by_key: HashMap<String, Range<usize>>,
}

impl<'t> Items<'t> {
    fn read(text: &'t str) -> Option<(Grammar, Self)> {
        let (grammar, spans) = read(&with_line_feeds(text)).ok()?;
        let item = |ItemSpan { words, whole }: ItemSpan| {
            let words = &text[words];
            let is_head = |it: &&str| {
                it.chars().all(|c| c.is_alphanumeric() || c == '_' || c.is_whitespace())
            };
            let head = words.split_once('=').map(|it| it.0).filter(is_head);
            let name = head.and_then(|it| it.split_whitespace().last()).filter(|&it| it != "skip");
            (name.map_or_else(|| words.split_whitespace().collect(), str::to_owned), whole)
        };
        let list = Vec::from_iter(spans.items.into_iter().map(item));
        Some((grammar, Self { text, by_key: list.iter().cloned().collect(), list }))
    }

    /// The words and comments of an item, however its lines are broken.
    fn content(&self, key: &str) -> Option<Vec<&'t str>> {
        Some(self.text[self.by_key.get(key)?.clone()].split_whitespace().collect())
    }
}

impl Grammar {
    /// The grammar's text, in which each item that is the same in the `earlier` file stays as it is
    /// there, byte for byte, as do the other words and the comments of one that has changed. If
    /// the two do not fit together, this is its usual text.
    pub fn to_string_over(&self, earlier: &str) -> String {
        let printed = self.to_string();
        let normal = |text: &str| {
            let mut grammar = Grammar::read(text).ok()?;
            grammar.normalize();
            Some(grammar)
        };
        let patched = patched(earlier, &printed, self.format());
        patched
            .filter(|it| normal(it).is_some_and(|it| Some(it) == normal(&printed)))
            .unwrap_or(printed)
    }
}

fn patched(source: &str, printed: &str, format: &str) -> Option<String> {
    let ((mut earlier, source), (grammar, new)) = (Items::read(source)?, Items::read(printed)?);
    earlier.normalize();
    let reprinted = earlier.to_string();
    let (_, old) = Items::read(&reprinted)?;
    let newline = if source.text.contains("\r\n") { "\r\n" } else { "\n" };

    // By where each starts: the end of what is replaced, and the new text.
    let mut edits: BTreeMap<usize, (usize, String)> = BTreeMap::new();
    for (key, _) in old.list.iter().filter(|it| !new.by_key.contains_key(&it.0)) {
        let place = source.by_key.get(key)?;
        let start = source.text[..place.start].trim_end_matches([' ', '\t']);
        let start = start.strip_suffix(newline).unwrap_or(start).len();
        edits.insert(start, (place.end, String::new()));
    }
    let header = Lexer::new(&with_line_feeds(source.text)).ok()?.position();
    // What comes before every earlier item goes in front of the first one's own edit.
    let (mut after, mut front) = (None, String::new());
    for (key, place) in &new.list {
        let (own, text) = (source.by_key.get(key), new.text[place.clone()].replace('\n', newline));
        match (own, after) {
            _ if old.content(key) == new.content(key) => {}
            (Some(own), _) => {
                let text = reworded(&source.text[own.clone()], &text).unwrap_or(text);
                edits.insert(own.start, (own.end, text));
            }
            (None, _) if old.by_key.contains_key(key) => return None,
            (None, Some(end)) => {
                edits.entry(end).or_insert((end, String::new())).1.extend([newline, &text])
            }
            (None, None) => front.extend([&text, newline]),
        }
        after = own.map(|it| it.end).or(after);
    }
    if !front.is_empty() {
        let start = source.list.first()?.1.start;
        edits.entry(start).or_insert((start, String::new())).1.insert_str(0, &front);
    }
    if source.text.get(header - 1..header)? < format {
        edits.insert(header - 1, (header, format.to_owned()));
    }

    let (mut text, mut done) = (String::new(), 0);
    for (start, (end, new)) in edits {
        text.extend([source.text.get(done..start)?, &new]);
        done = end;
    }
    text += &source.text[done..];
    // Comments after the last item belong to the whole file.
    for comment in grammar.comments.get(earlier.comments.len()..)? {
        text.extend([if text.ends_with('\n') { "" } else { newline }, "# ", comment, newline]);
    }
    Some(text)
}

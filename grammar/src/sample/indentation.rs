//! The indentation of a finished text, for mutants.

/// The spaces and tabs that start the line in which the byte `at` lies.
pub(super) fn indentation_at(text: &str, at: usize) -> &str {
    let line = &text[text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// `text` with `to` in place of `from` at the start of each line but the first.
pub(super) fn reindented(text: &str, from: &str, to: &str) -> String {
    let mut lines = text.split_inclusive(['\n', '\r']);
    let mut moved = lines.next().unwrap_or_default().to_owned();
    for line in lines {
        // An empty line stays empty, and so does the place between CR and LF.
        match line.strip_prefix(from).filter(|rest| !rest.starts_with(['\n', '\r'])) {
            Some(rest) => moved.extend([to, rest]),
            None => moved.push_str(line),
        }
    }
    moved
}

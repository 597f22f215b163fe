//! Doc comments, in which the grammar's text stays text.

use proc_macro2::TokenStream;
use quote::quote;

/// `text` with escapes for what could end a comment or hide in one.
pub(crate) fn visible(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars() {
        if matches!(c, '\\' | '\'' | '"') { shown.push(c) } else { shown.extend(c.escape_debug()) }
    }
    shown
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// One line of prose.
pub(crate) fn line(text: &str) -> TokenStream {
    let text = format!(" {text}");
    let text = text.trim_end();
    quote!(#[doc = #text])
}

/// `text` as inline code.
pub(crate) fn inline(text: &str) -> String {
    let (fence, text) = (fence(text, 1), visible(text));
    let pad = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// A line that shows a piece of the grammar.
pub(crate) fn code(text: &str) -> TokenStream {
    line(&inline(text))
}

/// A piece of the grammar, and then the comments that it has there.
pub(crate) fn commented(text: &str, comments: &[String]) -> TokenStream {
    let mut docs = code(text);
    if !comments.is_empty() {
        let fence = fence(&comments.join(" "), 3);
        docs.extend([line(""), line(&format!("{fence}text"))]);
        docs.extend(comments.iter().map(|comment| line(&visible(comment))));
        docs.extend(line(&fence));
    }
    docs
}

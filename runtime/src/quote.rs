//! Shows a piece of the input in a message.

use core::fmt::{self, Write};

/// Prints text between backticks, cut to a few words, with invisible characters named or escaped.
#[derive(Clone, Copy, Debug)]
pub struct Quoted<'a>(pub &'a str);

/// The most characters that are shown.
const LONGEST: usize = 32;

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut chars = self.0.chars();
        if let (Some(only), None) = (chars.next(), chars.next())
            && (only == ' ' || is_invisible(only))
        {
            return match name(only) {
                Some(name) if only.is_ascii() => f.write_str(name),
                Some(name) => write!(f, "{name} (U+{:04X})", u32::from(only)),
                None => write!(f, "U+{:04X}", u32::from(only)),
            };
        }
        f.write_char('`')?;
        for (count, c) in self.0.chars().enumerate() {
            if count == LONGEST {
                f.write_char('…')?;
                break;
            } else if is_invisible(c) {
                write!(f, "{}", c.escape_debug())?;
            } else {
                f.write_char(c)?;
            }
        }
        f.write_char('`')
    }
}

fn is_invisible(c: char) -> bool {
    !matches!(c, '\\' | '\'' | '"') && c.escape_debug().len() > 1
}

fn name(c: char) -> Option<&'static str> {
    Some(match c {
        '\0' => "a NUL character",
        '\t' => "a tab",
        '\n' => "a line break",
        '\u{B}' => "a vertical tab",
        '\u{C}' => "a form feed",
        '\r' => "a carriage return",
        '\u{1B}' => "an escape character",
        ' ' => "a space",
        '\u{A0}' => "a no-break space",
        '\u{AD}' => "a soft hyphen",
        '\u{200B}' => "a zero-width space",
        '\u{200C}' => "a zero-width non-joiner",
        '\u{200D}' => "a zero-width joiner",
        '\u{200E}' => "a left-to-right mark",
        '\u{200F}' => "a right-to-left mark",
        '\u{2028}' => "a line separator",
        '\u{2029}' => "a paragraph separator",
        '\u{3000}' => "an ideographic space",
        '\u{FEFF}' => "a byte order mark",
        _ => return None,
    })
}

//! The made-up text that stands for a token in a query.

use std::fmt::Write;

/// A member of a token, and a way to make further ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Witness {
    /// Always this text.
    Fixed(String),
    /// These texts around letters that differ each time: `"qa"`, `"qb"`.
    Lettered(String, String),
    /// 1, 2, 3 and so on.
    Counted,
}

/// Numbers start again from 1 here, as larger ones may be out of range.
const HIGHEST_NUMBER: usize = 99;

impl Witness {
    /// The most varied witness like `plain` whose texts pass a test.
    pub fn like(plain: &str, is_fit: impl Fn(&str) -> bool) -> Self {
        let varied = match plain.rfind('q') {
            Some(at) => Witness::Lettered(plain[..=at].to_owned(), plain[at + 1..].to_owned()),
            None if plain == "1" => Witness::Counted,
            None => return Witness::Fixed(plain.to_owned()),
        };
        match (0..HIGHEST_NUMBER).all(|serial| is_fit(&varied.text(serial))) {
            true => varied,
            false => Witness::Fixed(plain.to_owned()),
        }
    }

    pub fn write(&self, serial: usize, text: &mut String) {
        match self {
            Witness::Fixed(fixed) => text.push_str(fixed),
            Witness::Counted => _ = write!(text, "{}", serial % HIGHEST_NUMBER + 1),
            Witness::Lettered(head, tail) => {
                let rests =
                    std::iter::successors(Some(serial), |it| (*it >= 26).then_some(it / 26));
                text.push_str(head);
                text.extend(rests.map(|rest| char::from(b'a' + (rest % 26) as u8)));
                text.push_str(tail);
            }
        }
    }

    pub fn text(&self, serial: usize) -> String {
        let mut text = String::new();
        self.write(serial, &mut text);
        text
    }
}

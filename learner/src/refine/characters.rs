//! Finds a class of characters by trying them.

use regex_syntax::hir::ClassUnicode;

use crate::present::class;
use crate::query::Asked;

/// The characters that pass a test. One is tried for the rare controls, and two for all of Unicode.
pub fn sweep(mut test: impl FnMut(char) -> Asked<bool>) -> Asked<ClassUnicode> {
    let single = (' '..='\x7F').chain(['\0']).chain('\t'..='\r');
    let mut groups = Vec::from_iter(single.map(|c| (c, class::of([c]))));
    let (wide, letters) = (class::range('\u{80}', char::MAX), class::parse(r"\p{L}"));
    let letters = class::both(&wide, &letters.unwrap_or_else(ClassUnicode::empty));
    groups.extend([
        ('\x01', class::union([&class::range('\x01', '\x08'), &class::range('\x0E', '\x1F')])),
        ('→', class::without(&wide, &letters)),
        ('ж', letters),
    ]);
    let mut found = ClassUnicode::empty();
    for (member, group) in groups {
        if test(member)? {
            found.union(&group);
        }
    }
    Ok(found)
}

//! Sets of characters, and the shortest way to write one in a regular expression.

use std::sync::LazyLock;

use ostend_grammar::CharDfa;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// Sets that have a name, each before those that it contains.
static NAMED: LazyLock<Vec<(String, ClassUnicode)>> = LazyLock::new(|| {
    let categories = "L Lu Ll Lt Lm Lo M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po S Sm Sc Sk So \
                      Z Zs C Cc Cf Co Cn";
    let categories = categories.split(' ').map(|name| format!(r"\p{{{name}}}"));
    let names = [r"\w", r"\s", r"\p{XID_Continue}", r"\p{XID_Start}", r"\p{Alphabetic}"]
        .map(str::to_owned)
        .into_iter()
        .chain(categories);
    names.filter_map(|name| parse(&name).map(|class| (name, class))).collect()
});

/// The characters of earlier versions of Unicode, newest first.
pub static VERSIONS: LazyLock<Vec<(String, ClassUnicode)>> = LazyLock::new(|| {
    let names =
        ["15.1", "15.0", "14.0", "13.0", "12.1", "10.0"].map(|it| format!(r"\p{{Age={it}}}"));
    names.into_iter().filter_map(|name| parse(&name).map(|class| (name, class))).collect()
});

/// A class with more ranges comes from the tables of Unicode.
pub const RANGES_OF_PROPERTY: usize = 200;

/// How many ranges a class may lack of a named set and still be written with its name.
const EXCEPTIONS: usize = 12;
/// Enough characters to tell what a class is like: all of Latin-1, and some more.
const COUNTED: usize = 300;

/// The characters from `start` to `end`, both included.
pub fn range(start: char, end: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(start, end)])
}

/// The class of just these characters.
pub fn of(chars: impl IntoIterator<Item = char>) -> ClassUnicode {
    ClassUnicode::new(chars.into_iter().map(|c| ClassUnicodeRange::new(c, c)))
}

pub fn union<'c>(classes: impl IntoIterator<Item = &'c ClassUnicode>) -> ClassUnicode {
    ClassUnicode::new(classes.into_iter().flat_map(|class| class.iter().copied()))
}

/// The intersection.
pub fn both(a: &ClassUnicode, b: &ClassUnicode) -> ClassUnicode {
    let mut class = a.clone();
    class.intersect(b);
    class
}

/// The characters of `a` that are not in `b`.
pub fn without(a: &ClassUnicode, b: &ClassUnicode) -> ClassUnicode {
    let mut class = a.clone();
    class.difference(b);
    class
}

pub fn is_empty(class: &ClassUnicode) -> bool {
    class.ranges().is_empty()
}

/// Whether two classes share a character.
pub fn overlap(a: &ClassUnicode, b: &ClassUnicode) -> bool {
    let meets = |range: &ClassUnicodeRange| {
        let next = b.ranges().get(b.ranges().partition_point(|it| it.end() < range.start()));
        next.is_some_and(|it| it.start() <= range.end())
    };
    a.iter().any(meets)
}

/// About how many characters of a class pass a test: only the first [`COUNTED`] are tried.
pub fn count(class: &ClassUnicode, test: impl Fn(char) -> bool) -> usize {
    chars(class).take(COUNTED).filter(|&c| test(c)).count()
}

pub fn contains(class: &ClassUnicode, c: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|it| it.start() <= c)
}

pub fn chars(class: &ClassUnicode) -> impl Iterator<Item = char> + '_ {
    class.iter().flat_map(|range| range.start()..=range.end())
}

/// The characters that a text of an automaton can start with.
pub fn first(automaton: &CharDfa) -> ClassUnicode {
    union(automaton.states[0].edges.iter().map(|edge| &edge.0))
}

/// The characters that a text of an automaton can hold.
pub fn all(automaton: &CharDfa) -> ClassUnicode {
    union(automaton.states.iter().flat_map(|state| &state.edges).map(|edge| &edge.0))
}

/// Whether a class is ASCII, and has each of its letters in both cases.
pub fn is_caseless_ascii(class: &ClassUnicode) -> bool {
    let paired = |c: char| {
        contains(class, c.to_ascii_lowercase()) && contains(class, c.to_ascii_uppercase())
    };
    class.is_ascii() && chars(class).all(paired)
}

/// The character of a class that has only one.
pub fn only(class: &ClassUnicode) -> Option<char> {
    let mut chars = chars(class);
    chars.next().filter(|_| chars.next().is_none())
}

/// The coarsest disjoint sets of which each of `classes` is a union.
pub fn atoms<'c>(classes: impl IntoIterator<Item = &'c ClassUnicode>) -> Vec<ClassUnicode> {
    let mut atoms: Vec<ClassUnicode> = Vec::new();
    let mut seen = Vec::new();
    for class in classes {
        if !seen.contains(&class) {
            seen.push(class);
            let new = without(class, &union(&atoms));
            let halves = atoms.iter().flat_map(|atom| [both(atom, class), without(atom, class)]);
            atoms = halves.chain([new]).filter(|atom| !is_empty(atom)).collect();
        }
    }
    atoms.sort_by(|a, b| a.ranges().cmp(b.ranges()));
    atoms
}

/// The class that a regular expression is, if it is one.
pub fn parse(text: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(text).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(literal) => Some(of(std::str::from_utf8(&literal.0).ok()?.chars())),
        _ => None,
    }
}

/// A regular expression for one character of a class that is not empty.
pub fn show(class: &ClassUnicode) -> String {
    match only(class) {
        Some(c) => escaped(c, r"\.+*?()|[]{}^$"),
        None => bracketed(class),
    }
}

/// The same, always as a class.
pub fn bracketed(class: &ClassUnicode) -> String {
    let plain = listed(class);
    if class.is_ascii() {
        return plain;
    }
    let rest = without(&range('\0', char::MAX), class);
    let named = with_names(class);
    let bare = NAMED.iter().any(|(name, _)| *name == named).then(|| named.clone());
    let negated = [ranges(&rest), with_names(&rest)].map(|inside| format!("[^{inside}]"));
    let everything = is_empty(&rest).then(|| r"[\s\S]".to_owned());
    let others = bare.into_iter().chain(everything).chain([format!("[{named}]")]).chain(negated);
    // A class that reaches the last character is thought of by what it lacks.
    let longest = if contains(class, char::MAX) { usize::MAX } else { plain.len() };
    let others = others.filter(|text| text.len() < longest && !text.contains(r"\u{10FFFF}"));
    let mut shorter: Vec<String> = others.collect();
    shorter.sort_by_key(String::len);
    // Negation has odd corners around the surrogates, so the parser has the last word.
    let same =
        |read: ClassUnicode| is_empty(&without(&read, class)) && is_empty(&without(class, &read));
    shorter.into_iter().find(|text| parse(text).is_some_and(same)).unwrap_or(plain)
}

/// A class as a list of its ranges.
pub fn listed(class: &ClassUnicode) -> String {
    format!("[{}]", ranges(class))
}

/// The inside of a class, with named sets wherever they save ranges.
fn with_names(class: &ClassUnicode) -> String {
    let (mut text, mut rest, mut excess) = (String::new(), class.clone(), ClassUnicode::empty());
    let near = |set: &ClassUnicode| {
        let mut missing = set.iter().filter(|range| !contains(class, range.start()));
        !class.is_ascii() && missing.nth(EXCEPTIONS).is_none()
    };
    for named in NAMED.iter() {
        let older = older_version(named, class);
        let (name, set) = older.as_ref().unwrap_or(named);
        if !near(set) || !overlap(&rest, set) {
            continue;
        }
        let (left, extra) = (without(&rest, set), union([&excess, &without(set, class)]));
        let count = |a: &ClassUnicode, b: &ClassUnicode| a.ranges().len() + b.ranges().len();
        if extra.ranges().len() <= EXCEPTIONS && count(&left, &extra) < count(&rest, &excess) {
            text += name;
            (rest, excess) = (left, extra);
        }
    }
    text += &ranges(&rest);
    if is_empty(&excess) { text } else { format!("{text}--[{}]", ranges(&excess)) }
}

/// A named set as of the newest version of Unicode in which `class` has all of it, unless that is
/// the present one.
fn older_version(
    (name, set): &(String, ClassUnicode),
    class: &ClassUnicode,
) -> Option<(String, ClassUnicode)> {
    let is_large = |it: &ClassUnicode| it.ranges().len() > RANGES_OF_PROPERTY;
    let lacking = (is_large(class) && is_large(set)).then(|| without(set, class))?;
    let wide = both(&lacking, &range('\u{1000}', char::MAX));
    let (age, version) = VERSIONS.iter().find(|it| !is_empty(&wide) && !overlap(&wide, &it.1))?;
    Some((format!("[{name}&&{age}]"), both(set, version)))
}

/// The inside of a class, with letters and digits first.
fn ranges(class: &ClassUnicode) -> String {
    let mut list = class.ranges().to_vec();
    list.sort_by_key(|it| (!it.start().is_alphabetic(), !it.start().is_numeric(), it.start()));
    let mut text = String::new();
    for range in list {
        let escape = |c| escaped(c, r"\[]^-");
        match u32::from(range.end()) - u32::from(range.start()) {
            0..3 => text.extend((range.start()..=range.end()).map(escape)),
            _ => text += &format!("{}-{}", escape(range.start()), escape(range.end())),
        }
    }
    text
}

fn escaped(c: char, special: &str) -> String {
    match c {
        '\t' | '\n' | '\r' => c.escape_default().to_string(),
        _ if special.contains(c) => format!("\\{c}"),
        _ if c.is_ascii_graphic() || c.escape_debug().len() == 1 => c.to_string(),
        '\0'..='\u{FF}' => format!("\\x{:02X}", u32::from(c)),
        _ => format!("\\u{{{:X}}}", u32::from(c)),
    }
}

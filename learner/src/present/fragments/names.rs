//! Names for fragments, by the texts that they match.

use ostend_grammar::{CharDfa, Grammar, Pattern, Role, Token};

use super::MENTION;
use crate::present::look::{Class, Look, opener_name};
use crate::present::names::Register;

/// Each name, with texts of which a fragment must match one and texts that it must not match.
const KINDS: &[(&str, &str, &str)] = &[
    ("TIMESTAMP", "2001-11-11T11:11:11Z 2001-11-11T11:11:11", "x"),
    ("DATE", "2001-11-11", "x"),
    ("TIME", "11:11:11 T11:11:11", "x"),
    ("OFFSET", "+11:11", "x"),
    ("PRE_RELEASE", "rc1 .rc1", "z 1rc1"),
    ("POST_RELEASE", ".post1 .post", "z 1.1"),
    ("MONTH_DAY", "11-11 -11-11", "x"),
    ("UNICODE", r"\u0041 u0041 \u{41} u{41}", r"x n \n zz"),
    ("ESCAPE", r"\n \u0041 \u{41} \x41 %41 &amp; &#41; &#x41;", "x"),
    ("ESCAPE_CODE", "u0041 x41", "zz"),
    ("HEX", "0xF xF", "z"),
    ("OCTAL", "0o7 o7", "z"),
    ("BINARY", "0b1 b1", "z"),
    ("EXPONENT", "e1 p1 E1", "z 1 .1"),
    ("FRACTION", ".1", "z 1"),
    ("FLOAT", "1.1", "z"),
    ("HEX_DIGITS", "fF1", "z"),
    ("DIGITS", "11", "z"),
];

/// A name for each regular expression, which was cut from the token with the `owner`'s name.
pub fn names(grammar: &Grammar, regexes: &[String], owners: &[String]) -> Vec<String> {
    let mut register = Register::default();
    register.taken.extend(grammar.tokens.iter().filter_map(|token| token.name.clone()));
    let name = |(regex, owner): (&String, &String)| {
        let kind = kind(regex).to_uppercase();
        let owner =
            owner.rsplit('_').find(|it| it.starts_with(char::is_alphabetic)).unwrap_or("TEXT");
        let own = format!("{owner}_{kind}");
        // `TEXT` or `NAME` would pass for a token.
        let plain = Some(kind.clone())
            .filter(|it| KINDS.iter().any(|known| known.0 == it) || kind.contains('_'));
        let wishes =
            plain.into_iter().chain([own, format!("{kind}_PART"), format!("{owner}_PART")]);
        let has_no_repeat =
            |name: &str| name.split('_').all(|word| name.matches(word).count() == 1);
        let wishes = wishes.filter(|it| it.len() <= MENTION - 2 && has_no_repeat(it));
        register.claim(wishes, if kind.len() <= MENTION - 7 { &kind } else { "PART" })
    };
    regexes.iter().zip(owners).map(name).collect()
}

fn kind(regex: &str) -> String {
    let pattern = Pattern::Regex(regex.to_owned());
    let Ok(automaton) = CharDfa::new(&pattern) else { return "tail".to_owned() };
    let any = |texts: &str| texts.split(' ').any(|text| automaton.matches(text));
    if let Some((name, ..)) = KINDS.iter().find(|it| any(it.1) && !any(it.2)) {
        return (*name).to_owned();
    }
    match (Look::of(&Token::new(pattern, Role::Global)), opener_name(&automaton)) {
        (Look::Class(Class::Word, Some(word)), _) => word,
        (Look::Class(Class::String, Some(quote)), _) => format!("{quote}_quoted"),
        _ if automaton.states.len() == 2 && automaton.states[1].edges.is_empty() => {
            "char".to_owned()
        }
        (_, Some(mark)) => format!("{mark}_part"),
        (Look::Class(class, _), _) => format!("{class:?}"),
        _ => "part".to_owned(),
    }
}

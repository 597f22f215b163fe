//! Names for rules and tokens, taken from what they hold and where they stand.

use std::collections::BTreeSet;

use ostend_grammar::{Count, Pattern, Role, RuleId, Token};

use super::rules::Rules;
use super::term::Term;
use super::vocabulary::{Class, Look, Vocabulary, mark_name};

/// How many rules deep a name may look for its parts' names.
const REACH: usize = 4;

/// Hands out each name once.
#[derive(Default)]
struct Register {
    taken: BTreeSet<String>,
}

impl Register {
    /// The first of the wishes that is free and well formed, or else `plain` with a number.
    fn claim(&mut self, wishes: impl IntoIterator<Item = String>, plain: &str) -> String {
        let well_formed = |name: &String| {
            let allowed = |c: char| c.is_ascii_alphanumeric() || c == '_';
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.chars().all(allowed)
                && name.len() <= 28
        };
        let numbered = (2..).map(|number| format!("{plain}_{number}"));
        let mut names =
            wishes.into_iter().chain([plain.to_owned()]).chain(numbered).filter(well_formed);
        names.find(|name| self.taken.insert(name.clone())).unwrap_or_default()
    }
}

/// Names every token but literals and skipped white space.
pub fn name_tokens(tokens: &mut [Token], vocabulary: &Vocabulary) {
    let mut register = Register::default();
    for (token, look) in tokens.iter_mut().zip(&vocabulary.looks) {
        let Look::Class(class, quality) = look else { continue };
        if token.role == Role::Trivia && *class != Class::Comment
            || matches!(token.pattern, Pattern::Literal { .. })
        {
            continue;
        }
        let plain = format!("{class:?}");
        let alike = vocabulary
            .looks
            .iter()
            .filter(|it| matches!(it, Look::Class(other, _) if other == class));
        let qualified = quality.as_ref().map(|quality| match (class, quality.as_str()) {
            (Class::Word, word) => word.to_owned(),
            (Class::Number, "whole") => "integer".to_owned(),
            (Class::Number, "hex" | "decimal") => quality.clone(),
            (Class::String, "single" | "double") => format!("{quality}_quoted"),
            _ => format!("{quality}_{plain}"),
        });
        let wish = qualified.filter(|_| alike.count() > 1 || *class == Class::Word);
        token.name = Some(register.claim(wish.map(|it| it.to_uppercase()), &plain.to_uppercase()));
    }
}

/// A name for each rule.
pub fn name_rules(rules: &Rules, tokens: &[Token], vocabulary: &Vocabulary) -> Vec<String> {
    let mut users = vec![None; rules.bodies.len()];
    for (index, body) in rules.bodies.iter().enumerate() {
        for used in body.rules().filter(|used| used.0 > index) {
            users[used.0].get_or_insert(RuleId(index));
        }
    }
    let namer = Namer { rules, tokens, vocabulary, users };
    let mut register = Register::default();
    register.taken.insert("skip".to_owned());
    let mut names: Vec<String> = Vec::new();
    for (index, body) in rules.bodies.iter().enumerate() {
        let kind = namer.kind(RuleId(index), REACH);
        let plain = kind
            .rsplit('_')
            .next()
            .filter(|it| it.is_ascii() && it.starts_with(char::is_alphabetic))
            .unwrap_or("part");
        let user = namer.users[index].map(|user| stem(&names[user.0]).to_owned());
        let marks = namer.parts(body).into_iter().filter_map(|part| namer.feature(part, REACH));
        let qualities = marks.take(1).chain(user).filter(|it| !kind.contains(it.as_str()));
        let wishes: Vec<String> = qualities.map(|it| format!("{it}_{kind}")).collect();
        names.push(register.claim([kind.clone()].into_iter().chain(wishes), plain));
    }
    names
}

/// The word that sets a name apart: `if` of `if_stmt`.
fn stem(name: &str) -> &str {
    name.split('_').next().unwrap_or(name)
}

/// The word that says what a name is: `stmt` of `if_stmt`.
fn noun(name: &str) -> &str {
    name.rsplit('_').find(|word| word.starts_with(char::is_alphabetic)).unwrap_or(name)
}

struct Namer<'a> {
    rules: &'a Rules,
    tokens: &'a [Token],
    vocabulary: &'a Vocabulary,
    /// For each rule, the first one before it that uses it.
    users: Vec<Option<RuleId>>,
}

/// `item (separator item)*`, in any of its spellings.
struct List<'t> {
    item: &'t Term,
    separators: &'t [Term],
}

impl<'a> Namer<'a> {
    fn body(&self, rule: RuleId) -> &'a Term {
        &self.rules.bodies[rule.0]
    }

    /// The body of a rule, or any other term as it is.
    fn resolved(&self, term: &'a Term) -> &'a Term {
        if let Term::Rule(rule) = term { self.body(*rule) } else { term }
    }

    /// The parts of a sequence that are not white space.
    fn parts(&self, term: &'a Term) -> Vec<&'a Term> {
        term.parts().iter().filter(|it| !self.vocabulary.is_blank(self.resolved(it))).collect()
    }

    fn list(&self, parts: &[&'a Term]) -> Option<List<'a>> {
        let [item, Term::Repeat(more, _)] = parts else { return None };
        let [separator, next] = self.parts(more)[..] else { return None };
        let recurs =
            matches!(bare(next), Term::Rule(rule) if self.parts(self.body(*rule)) == parts);
        let separators = self.resolved(separator).alternatives();
        (next == *item || recurs).then_some(List { item: bare(item), separators })
    }

    /// Whether a list's separators are operators.
    fn is_operation(&self, list: &List) -> bool {
        let separates =
            |it| matches!(self.vocabulary.mark(it), Some("," | ";" | "\n" | "." | ":" | "::" | ""));
        let path = self.vocabulary.look(list.item).is_some() && list.separators.len() == 1;
        !list.separators.iter().all(separates) && !path
    }

    /// What a rule is, as one or two words.
    fn kind(&self, rule: RuleId, reach: usize) -> String {
        let Some(reach) = reach.checked_sub(1) else { return "item".into() };
        let body = self.body(rule);
        let user = self.users[rule.0].map(|user| (user, self.body(user)));
        let list = user.and_then(|(_, body)| self.list(&self.parts(body)));
        let list = list.filter(|list| *list.item == Term::Rule(rule));
        let operation = self.list(&self.parts(body)).is_some_and(|it| self.is_operation(&it));
        if list.is_some_and(|it| self.is_operation(&it)) && !operation {
            return "operand".into();
        }
        let among = user.filter(|(_, body)| {
            body.alternatives().len() > 1 && body.alternatives().contains(&Term::Rule(rule))
        });
        let family = among.map(|(user, _)| self.kind(user, reach));
        let family = family.as_deref().map(|it| match noun(it) {
            "operand" | "primary" => "expr",
            other => other,
        });
        let found = match body {
            Term::Choice(list) => Some(self.choice(list, user.map(|it| it.0), reach)),
            _ => self.sequence(&self.parts(body), family, reach),
        };
        found.unwrap_or_else(|| match user {
            None => "document".into(),
            Some(_) => {
                let head = body.parts().iter().find_map(|it| self.feature(it, reach));
                let noun = family.unwrap_or(if self.vocabulary.starts_with_separator(body) {
                    "suffix"
                } else {
                    "item"
                });
                head.map_or(noun.into(), |head| format!("{head}_{noun}"))
            }
        })
    }

    fn choice(&self, list: &'a [Term], user: Option<RuleId>, reach: usize) -> String {
        let vocabulary = self.vocabulary;
        let count = |test: &dyn Fn(&'a Term) -> bool| {
            list.iter().filter(|it| test(self.resolved(it))).count()
        };
        let head = |term: &'a Term| self.parts(term).first().map_or(term, |&it| bare(it));
        let keywords = count(&|it| vocabulary.keyword(it).is_some());
        let scalars =
            count(&|it| it.alternatives().iter().any(|it| vocabulary.class(it).is_some()));
        let marks = count(&|it| {
            vocabulary.mark(it).is_some() || vocabulary.class(it) == Some(Class::Operator)
        });
        let commands = count(&|it| {
            !it.is_token_choice() && vocabulary.keyword(head(it)).is_some()
                || self.is_assignment(&self.parts(it))
        });
        let suffixes = count(&|it| vocabulary.mark(head(it)).is_some());
        let names = count(&|it| vocabulary.class(it) == Some(Class::Name));
        let within = user.map(|user| self.kind(user, reach));
        let kind = match within.as_deref().map(noun) {
            _ if keywords == list.len() => {
                return format!(
                    "{}_keyword",
                    vocabulary.keyword(self.resolved(&list[0])).unwrap_or("")
                );
            }
            _ if marks > 0 && marks + keywords == list.len() => "operator",
            _ if names > 0 && names + keywords == list.len() => "name",
            Some("row") => "field",
            Some("operand")
                if suffixes < list.len()
                    || user.is_some_and(|it| {
                        self.body(it).parts().last().is_some_and(|it| !it.is_nullable())
                    }) =>
            {
                "primary"
            }
            _ if list.iter().all(|it| self.resolved(it).is_token_choice()) => "literal",
            _ if suffixes == list.len()
                && count(&|it| vocabulary.starts_with_separator(it)) > 0 =>
            {
                "suffix"
            }
            _ if commands > 0 && (scalars == 0 || commands * 2 > list.len()) => "stmt",
            _ if scalars > 0 || suffixes == list.len() => "value",
            _ => "item",
        };
        kind.into()
    }

    fn is_assignment(&self, parts: &[&Term]) -> bool {
        let assigns = |it| matches!(self.vocabulary.mark(it), Some("=" | ":=" | "<-"));
        parts.len() > 2 && parts.iter().skip(1).take(2).any(|&it| assigns(it))
    }

    fn sequence(&self, parts: &[&'a Term], family: Option<&str>, reach: usize) -> Option<String> {
        let vocabulary = self.vocabulary;
        let Some((&first, &last)) = parts.first().zip(parts.last()) else {
            return Some("space".into());
        };
        if let Some(list) = self.list(parts) {
            return Some(self.list_name(&list, reach));
        }
        if let [Term::Repeat(item, Count::Any | Count::AtLeastOne)] = parts {
            let item = self.parts(item).into_iter().find(|it| vocabulary.mark(it).is_none());
            return Some(plural(&self.word(item?, reach)));
        }
        let required = parts.iter().copied().find(|it| !it.is_nullable());
        if let Some(word) =
            vocabulary.keyword(first).or(required.and_then(|it| vocabulary.keyword(it)))
        {
            let noun = family.unwrap_or("clause");
            return Some(if word.is_ascii() { format!("{word}_{noun}") } else { noun.into() });
        }
        let open = vocabulary.mark(first).and_then(|it| it.chars().next());
        let angled = open == Some('<')
            && last.preorder().any(|it| vocabulary.mark(it).is_some_and(|it| it.ends_with('>')));
        if parts.len() > 2 && vocabulary.nesting(first) > 0 && vocabulary.nesting(last) < 0 {
            return Some(self.bracketed(open?, &parts[1..parts.len() - 1], family, reach));
        }
        let kind = match parts.get(1).and_then(|it| vocabulary.mark(it)) {
            _ if angled => "element",
            _ if self.is_assignment(parts) && vocabulary.class(last) == Some(Class::String) => {
                "attribute"
            }
            _ if self.is_assignment(parts) => "assignment",
            Some(":" | "=>" | "->") if parts.len() > 2 => "member",
            _ if vocabulary.mark(last) == Some("\n") => "line",
            _ if vocabulary.mark(last) == Some(";") && family.is_none() => "stmt",
            _ if parts.len() == 1 && first.is_leaf() => return None,
            _ if vocabulary.class(first) == Some(Class::Name)
                && parts.get(1).is_some_and(|&it| self.opens(it, '(')) =>
            {
                "call"
            }
            _ => return None,
        };
        Some(kind.into())
    }

    fn opens(&self, term: &'a Term, bracket: char) -> bool {
        let first = self.resolved(bare(term)).parts().first();
        first.and_then(|it| self.vocabulary.mark(it)).is_some_and(|it| it.starts_with(bracket))
    }

    fn list_name(&self, list: &List<'a>, reach: usize) -> String {
        let marks: Vec<&str> =
            list.separators.iter().map(|it| self.vocabulary.mark(it).unwrap_or("word")).collect();
        let all_of = |set: &str| marks.iter().all(|mark| set.split(' ').any(|it| it == *mark));
        let is_field = |it: &Term| self.vocabulary.class(it).is_some_and(|it| it == Class::Text);
        let kind = match () {
            _ if all_of("\n") => return plural(&self.word(list.item, reach)),
            _ if self.resolved(list.item).preorder().any(is_field) => "row",
            _ if all_of(". :: /") && !self.is_operation(list) => {
                return format!("dotted_{}", noun(&self.word(list.item, reach)));
            }
            _ if !self.is_operation(list) => {
                return format!("{}_list", noun(&self.word(list.item, reach)));
            }
            _ if all_of("+ -") => "sum",
            _ if all_of("* / %") => "product",
            _ if all_of("< > <= >= == != <> =") => "comparison",
            _ => "expr",
        };
        kind.into()
    }

    fn bracketed(
        &self,
        open: char,
        inside: &[&'a Term],
        family: Option<&str>,
        reach: usize,
    ) -> String {
        let mut content = inside.to_vec();
        let mut many = false;
        if let [only] = inside {
            many = !only.is_leaf();
            content = self.parts(bare(only));
        }
        let named = if let [Term::Rule(rule)] = content[..] {
            self.parts(self.body(*rule))
        } else {
            content.clone()
        };
        let list = self.list(&named).filter(|list| !self.is_operation(list));
        many |= list.is_some() || content.len() > 1;
        let item = list.map(|it| it.item).or(content.first().copied());
        let item = item.map_or("item".into(), |it| self.word(it, reach));
        let kind = match (open, noun(&item)) {
            (_, "member") if open != '(' => "object",
            (_, "stmt" | "stmts" | "line" | "lines") => "block",
            ('(', "name") if many => "parameters",
            ('(', "expr" | "sum" | "member") if many => "arguments",
            ('(', _) if many => "list",
            ('[', _) if many => "array",
            ('[', _) if family == Some("suffix") => "index",
            ('(', "expr" | "sum" | "product" | "comparison") => "paren_expr",
            ('{', _) if many => "block",
            (_, noun) => return format!("{}_{noun}", mark_name(open).unwrap_or("bracket")),
        };
        kind.into()
    }

    /// What to call a term that is an item of something.
    fn word(&self, term: &'a Term, reach: usize) -> String {
        match bare(term) {
            Term::Rule(rule) => self.kind(*rule, reach),
            Term::Token(id) => self.tokens[id.0].name.as_deref().unwrap_or("item").to_lowercase(),
            _ => "item".into(),
        }
    }

    /// A word for a part that can tell its rule from others.
    fn feature(&self, term: &'a Term, reach: usize) -> Option<String> {
        let term = bare(term);
        let term = term.parts().first()?.alternatives().first()?;
        match self.vocabulary.look(term) {
            Some(Look::Keyword(word)) => word.is_ascii().then(|| word.clone()),
            Some(Look::Mark(text)) => mark_name(text.chars().next()?).map(str::to_owned),
            Some(Look::Class(Class::Space, _)) => None,
            _ => Some(noun(&self.word(term, reach)).to_owned()).filter(|it| it != "item"),
        }
    }
}

/// A term without its `?`, `*` or `+`.
fn bare(term: &Term) -> &Term {
    if let Term::Repeat(body, _) = term { body } else { term }
}

fn plural(name: &str) -> String {
    match noun(name) {
        noun if noun.ends_with(['s', 'x', 'y']) => format!("{noun}_list"),
        noun => format!("{noun}s"),
    }
}

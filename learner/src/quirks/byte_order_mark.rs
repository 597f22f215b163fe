//! Examples that an editor has saved with a byte order mark, which the oracle passes over.
//!
//! Nothing may stand before the mark, so the learner would conclude that no text starts with a blank
//! or a comment. Instead it learns from the examples without their marks, and gets the grammar that
//! clean files give. A new start rule then allows the mark.

use ostend_grammar::interpret::Interpreter;
use ostend_grammar::{
    Caveat, Checked, Count, Expr, Grammar, Layout, Pattern, Role, Rule, RuleId, Token, TokenId,
};

use crate::oracle::{Oracle, Verdict};
use crate::{Example, Learned};

const MARK: &str = "\u{FEFF}";
const MARK_AS_REGEX: &str = r"\u{FEFF}";

/// Blanks that may be refused after the mark, as they are in a character class.
const BLANKS: [(&str, &str); 4] = [(" ", " "), ("\t", r"\t"), ("\n", r"\n"), ("\r\n", r"\r")];

/// The examples without their marks, if some have one and the oracle needs none.
pub(super) fn strip(examples: &[Example], oracle: &mut dyn Oracle) -> Option<Vec<Example>> {
    let mut rests = Vec::from_iter(examples.iter().filter_map(|it| it.text.strip_prefix(MARK)));
    rests.sort_unstable();
    let is_optional =
        !rests.is_empty() && oracle.ask(&rests).ok()?.iter().all(|&it| it == Verdict::Accept);
    let plain = |Example { name, text }: &Example| Example {
        name: name.clone(),
        text: text.strip_prefix(MARK).unwrap_or(text).to_owned(),
    };
    is_optional.then(|| examples.iter().map(plain).collect())
}

/// Makes a grammar that was learned without the marks take those of the `examples`.
pub(super) fn allow(learned: &mut Learned, examples: &[Example], oracle: &mut dyn Oracle) {
    let rests = Vec::from_iter(examples.iter().filter_map(|it| it.text.strip_prefix(MARK)));
    let takes_marks = |grammar: &Grammar| {
        let Ok(checked) = Checked::new(grammar.clone()) else { return false };
        let parser = Interpreter::new(&checked);
        rests.iter().all(|it| !parser.accepts(it) || parser.accepts(&format!("{MARK}{it}")))
    };
    // In some languages it is a blank.
    if takes_marks(&learned.grammar) {
        return;
    }
    let shortest = rests.iter().min_by_key(|it| (it.len(), **it)).unwrap_or(&"");
    let refused = BLANKS.iter().filter(|(blank, _)| {
        oracle.ask_one(&format!("{MARK}{blank}{shortest}")) == Ok(Verdict::Reject)
    });
    let refused = String::from_iter(refused.map(|it| it.1));
    let guards = [(!refused.is_empty()).then(|| format!("[{refused}]")), None];
    match guards.map(|it| with_mark(learned.grammar.clone(), it)).into_iter().find(takes_marks) {
        Some(grammar) => learned.grammar = grammar,
        None => {
            let reason = "it refuses the byte order mark that some examples start with";
            learned.grammar.caveats.insert(0, Caveat::Inexact(reason.to_owned()));
        }
    }
}

/// Puts `marked = BYTE_ORDER_MARK? start` first, and keeps trivia from standing before the mark.
fn with_mark(mut grammar: Grammar, not_before: Option<String>) -> Grammar {
    for trivia in grammar.tokens.iter_mut().filter(|it| it.role == Role::Trivia) {
        let old = trivia.not_before.take().unwrap_or_default();
        trivia.not_before = Some(format!("[{old}{MARK_AS_REGEX}]"));
    }
    let optional =
        |body| Expr::Repeat { body: Box::new(body), count: Count::Optional, greedy: false };
    let mut start = vec![Expr::Token(TokenId(grammar.tokens.len()))];
    // The mark is a token, so a first line with only a comment would end in another.
    let line_end = grammar.tokens.iter().position(|it| {
        it.role == Role::Global && matches!(it.pattern, Pattern::Layout(Layout::LineEnd { .. }))
    });
    start.extend(line_end.map(|it| optional(Expr::Token(TokenId(it)))));
    let mark =
        Token::new(Pattern::Literal { text: MARK.to_owned(), any_case: false }, Role::Global);
    grammar.tokens.push(Token { name: Some("BYTE_ORDER_MARK".to_owned()), not_before, ..mark });
    grammar.renumber_rules(|id| RuleId(id.0 + 1));
    let start = if start.len() == 1 { start.remove(0) } else { Expr::Sequence(start) };
    let body = Expr::Sequence(vec![optional(start), Expr::Rule(RuleId(1))]);
    let name = format!("marked_{}", grammar.rules[0].name);
    grammar.rules.insert(0, Rule { name, comments: Vec::new(), body });
    grammar
}

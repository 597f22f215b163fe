//! Fits a grammar that a program built to what the notation can write.

use std::collections::HashSet;

use crate::escape::{escape_comment, escape_regex};
use crate::{Expr, Grammar, Pattern, Role};

impl Grammar {
    /// Removes what the notation cannot write, and leaves the order of tokens alone.
    pub(crate) fn make_printable(&mut self) {
        split_comments(&mut self.comments);
        for rule in &mut self.rules {
            split_comments(&mut rule.comments);
            flatten(&mut rule.body);
        }

        let mut names: HashSet<_> = self.tokens.iter().flat_map(|it| it.name.clone()).collect();
        for fragment in &mut self.fragments {
            split_comments(&mut fragment.comments);
            fragment.regex = escape_regex(&fragment.regex);
            names.insert(fragment.name.clone());
        }
        let mut fresh_names = (1..).map(|n| format!("TOKEN_{n}")).filter(|it| !names.contains(it));
        let mut spellings = HashSet::new();
        for token in &mut self.tokens {
            split_comments(&mut token.comments);
            if let Pattern::Regex(regex) = &mut token.pattern {
                *regex = escape_regex(regex);
            }
            token.not_before = token.not_before.as_deref().map(escape_regex);
            let spelled = token.name.is_none() && token.role != Role::Trivia;
            let needs_name = token.pattern.is_delimited() || token.pattern.is_layout();
            if spelled && (needs_name || !spellings.insert(token.pattern.clone())) {
                token.name = fresh_names.next();
            }
        }
    }
}

/// Makes each comment one visible line, so that no text in it can pass for a rule.
fn split_comments(comments: &mut Vec<String>) {
    let lines = comments.iter().flat_map(|comment| comment.split('\n'));
    *comments = lines.map(escape_comment).collect();
}

fn flatten(expr: &mut Expr) {
    expr.children_mut().iter_mut().for_each(flatten);
    let sort = std::mem::discriminant(expr);
    let (Expr::Sequence(parts) | Expr::Choice(parts)) = expr else { return };
    for part in std::mem::take(parts) {
        let same = std::mem::discriminant(&part) == sort;
        match part {
            Expr::Sequence(inner) | Expr::Choice(inner) if same => parts.extend(inner),
            other => parts.push(other),
        }
    }
    if parts.len() == 1 {
        *expr = parts.remove(0);
    }
}

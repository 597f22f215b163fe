//! Expressions in a normal form, so that equal parts of a grammar tend to be equal values.
//!
//! Every rewrite here holds both for regular expressions and for a greedy LL(1) parser.

use std::collections::BTreeMap;

use ostend_grammar::{Count, RuleId, TokenId, TokenSet};

/// An expression. No rule, alternative or repeated body can match nothing, alternatives are
/// sorted, and neither sequences nor choices nest directly or have just one part.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Token(TokenId),
    Rule(RuleId),
    Sequence(Vec<Term>),
    Choice(Vec<Term>),
    Repeat(Box<Term>, Count),
}

/// Which alternatives with a common ending are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factoring {
    /// All, for the shortest text.
    Eager,
    /// As below, and all alternatives of a choice if they all end alike.
    Whole,
    /// Not those that would lose their own closing token, as statements would.
    Gentle,
}

impl Term {
    /// Matches the empty input only.
    pub const EMPTY: Self = Self::Sequence(Vec::new());

    /// A sequence, in which `x x*` becomes `x+`.
    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut list: Vec<Self> = Vec::new();
        for part in parts.into_iter().flat_map(Self::into_parts) {
            match part {
                Self::Repeat(body, Count::Any) if list.ends_with(body.parts()) => {
                    list.truncate(list.len() - body.parts().len());
                    list.push(Self::Repeat(body, Count::AtLeastOne));
                }
                other => list.push(other),
            }
        }
        if list.len() == 1 { list.remove(0) } else { Self::Sequence(list) }
    }

    /// A choice of at least one alternative.
    pub fn choice(alternatives: impl IntoIterator<Item = Self>, factoring: Factoring) -> Self {
        let mut optional = false;
        let mut list = Vec::new();
        for alternative in alternatives {
            optional |= alternative.is_nullable();
            list.extend(alternative.into_filled());
        }
        list.sort();
        list.dedup();
        if optional && let Some(chain) = Self::optional_chain(&list, factoring) {
            return chain;
        }
        let list = Self::factored(list, factoring);
        match optional {
            _ if list.is_empty() => Self::EMPTY,
            true => Self::any_of(list).repeated(Count::Optional),
            false => Self::any_of(list),
        }
    }

    /// A choice of these very alternatives, none of which can match nothing.
    pub fn any_of(alternatives: impl IntoIterator<Item = Self>) -> Self {
        let mut list: Vec<Self> = alternatives.into_iter().flat_map(Self::into_filled).collect();
        list.sort();
        if list.len() == 1 { list.remove(0) } else { Self::Choice(list) }
    }

    /// `(x y? | y)?` is `x? y?`.
    fn optional_chain(list: &[Self], factoring: Factoring) -> Option<Self> {
        let mut tried = Vec::new();
        for parts in list.iter().map(Self::parts) {
            for start in (1..parts.len()).rev().take_while(|&it| parts[it].is_nullable()) {
                let ending = &parts[start..];
                if tried.contains(&ending) {
                    continue;
                }
                tried.push(ending);
                let alone = Self::sequence(ending.to_vec()).into_filled();
                let others = list.iter().filter(|it| !alone.contains(it));
                let heads: Option<Vec<_>> = others.map(|it| it.without_ending(ending)).collect();
                if let Some(heads) = heads.filter(|it| it.len() + alone.len() == list.len()) {
                    let head = Self::choice(heads.into_iter().chain([Self::EMPTY]), factoring);
                    return Some(Self::sequence([head].into_iter().chain(ending.to_vec())));
                }
            }
        }
        None
    }

    /// Joins alternatives that end alike.
    fn factored(mut list: Vec<Self>, factoring: Factoring) -> Vec<Self> {
        // In `x (y | z) | y | z`, the last two are the ending of the first.
        let endings = list.iter().filter_map(|it| it.parts().last());
        for ending in
            endings.filter(|it| matches!(it, Self::Choice(_))).cloned().collect::<Vec<_>>()
        {
            let class = factoring == Factoring::Eager && ending.is_token_choice();
            if !class && ending.children().iter().all(|it| list.contains(it)) {
                list.retain(|it| !ending.children().contains(it));
                list.push(ending);
            }
        }
        let count = list.len();
        let mut groups: BTreeMap<Option<Self>, Vec<Self>> = BTreeMap::new();
        // In a regular expression, single tokens are better off together, as one class.
        let singles = list.iter().filter(|it| it.is_leaf()).count();
        let mut result = Vec::new();
        if factoring == Factoring::Eager && singles > 1 {
            result.extend(list.extract_if(.., |it| it.is_leaf()));
        }
        for alternative in list {
            groups.entry(alternative.parts().last().cloned()).or_default().push(alternative);
        }
        for (last, group) in groups {
            let open_ended = last.is_some_and(|it| !it.is_leaf());
            let whole = factoring == Factoring::Whole && group.len() == count;
            if factoring == Factoring::Eager || open_ended || whole {
                let tails = group[0].parts().iter().rev().take_while(|it| !it.is_leaf()).count();
                let most = if factoring == Factoring::Gentle { tails } else { usize::MAX };
                result.push(Self::joined(group, most, factoring));
                continue;
            }
            // `"+" x | "-" x` differ in one token only.
            let mut alike: BTreeMap<Vec<Self>, Vec<Self>> = BTreeMap::new();
            for alternative in group {
                match alternative.parts() {
                    [head, rest @ ..] if head.is_token_choice() && !rest.is_empty() => {
                        alike.entry(rest.to_vec()).or_default().push(alternative);
                    }
                    _ => result.push(alternative),
                }
            }
            result.extend(
                alike.into_values().map(|group| Self::joined(group, usize::MAX, factoring)),
            );
        }
        result
    }

    /// One sequence for alternatives that share their last part, with at most so many parts.
    fn joined(mut group: Vec<Self>, most: usize, factoring: Factoring) -> Self {
        if group.len() == 1 {
            return group.remove(0);
        }
        let first = group[0].parts();
        let shared = group.iter().map(|it| common_ending(first, it.parts())).min().unwrap_or(0);
        let ending = &first[first.len() - shared.min(most)..];
        let heads = group.iter().filter_map(|it| it.without_ending(ending));
        Self::sequence([Self::choice(heads, factoring)].into_iter().chain(ending.to_vec()))
    }

    /// `a` for `a b c` and the ending `b c`.
    pub fn without_ending(&self, ending: &[Self]) -> Option<Self> {
        self.parts().strip_suffix(ending).map(|head| Self::sequence(head.to_vec()))
    }

    /// The term with a count, which is merged with one that it has: `(x+)?` is `x*`.
    pub fn repeated(self, count: Count) -> Self {
        match self {
            _ if self.is_nullable() && (count == Count::Optional || self == Self::EMPTY) => self,
            _ if self.is_nullable() => Self::any_of([self]).repeated(Count::Any),
            Self::Repeat(_, Count::AtLeastOne) if count == Count::AtLeastOne => self,
            Self::Repeat(body, Count::AtLeastOne) => Self::Repeat(body, Count::Any),
            _ => Self::Repeat(Box::new(self), count),
        }
    }

    /// `self?`, or else `self`.
    pub fn optional_if(self, is_optional: bool) -> Self {
        if is_optional { self.repeated(Count::Optional) } else { self }
    }

    /// The alternatives that together match what this does, but for the empty input.
    pub fn into_filled(self) -> Vec<Self> {
        match self {
            Self::Choice(alternatives) => alternatives,
            _ if !self.is_nullable() => vec![self],
            Self::Repeat(body, Count::Optional) => body.into_filled(),
            Self::Repeat(body, _) => vec![Self::Repeat(body, Count::AtLeastOne)],
            _ => {
                let parts = self.parts();
                let from = |start: usize| {
                    let head = Self::any_of([parts[start].clone()]);
                    Self::sequence([head].into_iter().chain(parts[start + 1..].to_vec()))
                };
                (0..parts.len()).map(from).flat_map(Self::into_filled).collect()
            }
        }
    }

    /// Whether it can match the empty input.
    pub fn is_nullable(&self) -> bool {
        match self {
            Self::Sequence(parts) => parts.iter().all(Self::is_nullable),
            Self::Repeat(_, count) => *count != Count::AtLeastOne,
            _ => false,
        }
    }

    /// Whether it is one token or one rule.
    pub fn is_leaf(&self) -> bool {
        matches!(self, Self::Token(_) | Self::Rule(_))
    }

    /// Whether it is one token out of some.
    pub fn is_token_choice(&self) -> bool {
        self.alternatives().iter().all(|it| matches!(it, Self::Token(_)))
    }

    /// The parts of a sequence, or else the term itself.
    pub fn parts(&self) -> &[Self] {
        if let Self::Sequence(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    pub fn into_parts(self) -> Vec<Self> {
        if let Self::Sequence(parts) = self { parts } else { vec![self] }
    }

    /// The alternatives of a choice, or else the term itself.
    pub fn alternatives(&self) -> &[Self] {
        if let Self::Choice(list) = self { list } else { std::slice::from_ref(self) }
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Token(_) | Self::Rule(_) => &[],
            Self::Sequence(list) | Self::Choice(list) => list,
            Self::Repeat(body, _) => std::slice::from_ref(body),
        }
    }

    /// This term and all those within it, in the order in which they are written.
    pub fn preorder(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().iter().rev());
            Some(next)
        })
    }

    /// The rules that it uses, as often as it does.
    pub fn rules(&self) -> impl Iterator<Item = RuleId> {
        self.preorder().filter_map(|it| if let Self::Rule(id) = it { Some(*id) } else { None })
    }

    /// The tokens that can start it, given those that can start each rule.
    pub fn first_tokens(&self, rules: &[TokenSet]) -> TokenSet {
        let mut first = match *self {
            Self::Token(token) => [token].into_iter().collect(),
            Self::Rule(rule) => rules[rule.0].clone(),
            _ => TokenSet::new(),
        };
        for child in self.children() {
            first.union_with(&child.first_tokens(rules));
            if matches!(self, Self::Sequence(_)) && !child.is_nullable() {
                break;
            }
        }
        first
    }

    /// How many tokens and rules it mentions.
    pub fn size(&self) -> usize {
        if self.is_leaf() { 1 } else { self.children().iter().map(Self::size).sum() }
    }

    /// How much there is to read: its tokens, rules and repeats.
    pub fn weight(&self) -> usize {
        let own = !matches!(self, Self::Sequence(_) | Self::Choice(_));
        usize::from(own) + self.children().iter().map(Self::weight).sum::<usize>()
    }

    /// How deeply it nests.
    pub fn depth(&self) -> usize {
        self.children().iter().map(|child| child.depth() + 1).max().unwrap_or(0)
    }

    /// Puts `body` wherever it uses `rule`.
    pub fn substitute(&mut self, rule: RuleId, body: &Self, factoring: Factoring) {
        if self.rules().any(|it| it == rule) {
            let mut change = |it| if it == Self::Rule(rule) { body.clone() } else { it };
            *self = std::mem::replace(self, Self::EMPTY).rewrite(factoring, &mut change);
        }
    }

    /// The body of `rule` with a loop for its recursion, by Arden's lemma: `r = a r | b` is `a* b`.
    /// Nothing if it calls the rule anywhere but last, or never ends.
    pub fn looped(self, rule: RuleId, factoring: Factoring) -> Option<Self> {
        let [again, done] = self.split(rule, factoring)?;
        Some(Self::sequence([again.map_or(Self::EMPTY, |it| it.repeated(Count::Any)), done?]))
    }

    /// The `a` and `b` with which it is `a rule | b`.
    fn split(self, rule: RuleId, factoring: Factoring) -> Option<[Option<Self>; 2]> {
        let calls = |term: &Self| term.rules().any(|it| it == rule);
        let any = |list: Vec<Self>| {
            let all = list.into_iter().map(|it| it.split(rule, factoring));
            let mut all = all.collect::<Option<Vec<_>>>()?;
            Some([0, 1].map(|side| {
                let list = Vec::from_iter(all.iter_mut().filter_map(|it| it[side].take()));
                (!list.is_empty()).then(|| Self::choice(list, factoring))
            }))
        };
        match self {
            _ if !calls(&self) => Some([None, Some(self)]),
            Self::Token(_) | Self::Rule(_) => Some([Some(Self::EMPTY), None]),
            Self::Choice(list) => any(list),
            Self::Repeat(body, Count::Optional) => any(vec![*body, Self::EMPTY]),
            Self::Repeat(..) => None,
            Self::Sequence(mut parts) => {
                let last = parts.pop().filter(|_| !parts.iter().any(calls))?;
                let after_head = |last| Self::sequence(parts.iter().cloned().chain([last]));
                Some(last.split(rule, factoring)?.map(|it| it.map(after_head)))
            }
        }
    }

    /// Applies `change` to every part from the inside out, and restores the normal form.
    pub fn rewrite(self, factoring: Factoring, change: &mut impl FnMut(Self) -> Self) -> Self {
        let mut inner = |term: Self| term.rewrite(factoring, change);
        let rebuilt = match self {
            Self::Sequence(parts) => Self::sequence(parts.into_iter().map(inner)),
            Self::Choice(list) => Self::choice(list.into_iter().map(inner), factoring),
            Self::Repeat(body, Count::Optional) => {
                Self::choice([inner(*body), Self::EMPTY], factoring)
            }
            Self::Repeat(body, count) => inner(*body).repeated(count),
            leaf => leaf,
        };
        change(rebuilt)
    }
}

/// How many parts at the end of two sequences are the same.
pub fn common_ending(a: &[Term], b: &[Term]) -> usize {
    a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
}

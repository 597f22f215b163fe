//! Which accessors a sequence gets, and how many children each gives.

use std::collections::{BTreeMap, BTreeSet};

use ostend_grammar::interpret::Kind;
use ostend_grammar::{Checked, Count, NodeId, NodeKind};

/// What the children of one accessor have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key<'a> {
    Label(&'a str),
    /// One kind, or those of a choice among single symbols.
    Kinds(Vec<Kind>),
}

/// An accessor.
pub(super) struct Field<'a> {
    pub(super) key: Key<'a>,
    /// The kinds of its children, in order of appearance.
    pub(super) kinds: Vec<Kind>,
    pub(super) least: usize,
    /// The most children; `usize::MAX` if there is no limit.
    pub(super) most: usize,
}

/// The `x` of `&(…) x`, or else the node itself.
pub(super) fn unmarked(checked: &Checked, id: NodeId) -> NodeId {
    match &checked.node(id).kind {
        NodeKind::Sequence(parts) if parts.len() == 2 && checked.mark(id) == Some(parts[0]) => {
            parts[1]
        }
        _ => id,
    }
}

/// The nodes within this one that give children.
pub(super) fn parts(checked: &Checked, id: NodeId) -> &[NodeId] {
    match &checked.node(id).kind {
        NodeKind::Ahead(_) => &[],
        kind => kind.children(),
    }
}

/// The kind of a node that is a single symbol.
pub(super) fn symbol(checked: &Checked, id: NodeId) -> Option<Kind> {
    match &checked.node(unmarked(checked, id)).kind {
        &NodeKind::Rule(rule) => Some(rule.into()),
        kind => kind.token().map(Kind::from),
    }
}

/// The accessors for a node, in order of appearance. All of it has the label `outer`, if any, which
/// therefore tells nothing apart.
pub(super) fn fields<'a>(
    checked: &'a Checked,
    id: NodeId,
    outer: Option<&'a str>,
) -> Vec<Field<'a>> {
    let mut finder = Finder { checked, outer, choices: BTreeMap::new() };
    finder.note_choices(id, None);
    finder.fields(id, None)
}

struct Finder<'a> {
    checked: &'a Checked,
    outer: Option<&'a str>,
    /// For each kind without a label, the choices in which it appears; alone, it is a choice of one.
    choices: BTreeMap<Kind, BTreeSet<Vec<Kind>>>,
}

impl<'a> Finder<'a> {
    /// The kinds of a single symbol, or of a choice among such.
    fn symbols(&self, id: NodeId) -> Option<Vec<Kind>> {
        match &self.checked.node(id).kind {
            NodeKind::Choice(parts) => {
                let (kinds, mut seen) =
                    (parts.iter().map(|&it| symbol(self.checked, it)), BTreeSet::new());
                kinds.filter(|&kind| seen.insert(kind)).collect()
            }
            _ => symbol(self.checked, id).map(|kind| vec![kind]),
        }
    }

    /// The label in force inside a node.
    fn label(&self, id: NodeId, around: Option<&'a str>) -> Option<&'a str> {
        match &self.checked.node(id).kind {
            NodeKind::Labelled { label, .. } => {
                Some(label.as_str()).filter(|&it| Some(it) != self.outer)
            }
            _ => around,
        }
    }

    fn note_choices(&mut self, id: NodeId, label: Option<&'a str>) {
        let label = self.label(id, label);
        match self.symbols(id) {
            Some(kinds) if label.is_none() => {
                kinds
                    .iter()
                    .for_each(|&it| _ = self.choices.entry(it).or_default().insert(kinds.clone()));
            }
            _ => parts(self.checked, id).iter().for_each(|&it| self.note_choices(it, label)),
        }
    }

    fn fields(&self, id: NodeId, label: Option<&'a str>) -> Vec<Field<'a>> {
        let label = self.label(id, label);
        // A choice is one field only if its kinds tell that a child came from it.
        let is_field = |kinds: &Vec<Kind>| {
            label.is_some()
                || kinds.len() == 1
                || kinds.iter().all(|it| self.choices[it].len() == 1)
        };
        if let Some(kinds) = self.symbols(id).filter(is_field) {
            let key = label.map_or_else(|| Key::Kinds(kinds.clone()), Key::Label);
            return vec![Field { key, kinds, least: 1, most: 1 }];
        }
        let node = &self.checked.node(id).kind;
        let mut groups: Vec<Vec<Field<'a>>> = Vec::new();
        let mut positions = BTreeMap::new();
        for field in parts(self.checked, id).iter().flat_map(|&child| self.fields(child, label)) {
            let position = *positions.entry(field.key.clone()).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(field);
        }
        groups.iter().map(|parts| join(node, parts)).collect()
    }
}

/// The field of a node, from the fields with one key of those of its children that have it.
fn join<'a>(node: &NodeKind, parts: &[Field<'a>]) -> Field<'a> {
    let (leasts, mosts) = (parts.iter().map(|it| it.least), parts.iter().map(|it| it.most));
    let (least, most) = match node {
        NodeKind::Choice(alternatives) => {
            let in_all = parts.len() == alternatives.len();
            (leasts.min().filter(|_| in_all).unwrap_or(0), mosts.max().unwrap_or(0))
        }
        NodeKind::Repeat { count: Count::Optional, .. } => (0, parts[0].most),
        NodeKind::Repeat { count: Count::Any, .. } => (0, usize::MAX),
        NodeKind::Repeat { count: Count::AtLeastOne, .. } => (parts[0].least, usize::MAX),
        _ => (leasts.sum(), mosts.fold(0, usize::saturating_add)),
    };
    let mut seen = BTreeSet::new();
    let kinds = parts.iter().flat_map(|it| &it.kinds).copied().filter(|&it| seen.insert(it));
    Field { key: parts[0].key.clone(), kinds: kinds.collect(), least, most }
}

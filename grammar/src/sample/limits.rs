//! Bounds on the size and the depth of samples.

use crate::{Checked, Count, NodeId, NodeKind};

/// What no sample may exceed. By default there is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SampleLimits {
    /// Its length in bytes.
    pub bytes: Option<usize>,
    /// How many rules are nested in it, the start rule included. A row of operators counts once.
    pub depth: Option<u32>,
}

/// The limits, and what it takes to keep to them.
#[derive(Default)]
pub(super) struct Bounds {
    limits: SampleLimits,
    /// With a limit on depth, how many rules each node's flattest phrase nests.
    heights: Vec<u32>,
}

impl Bounds {
    pub fn new(checked: &Checked, limits: SampleLimits) -> Self {
        Bounds { limits, heights: limits.depth.map(|_| heights(checked)).unwrap_or_default() }
    }

    pub fn bytes(&self) -> usize {
        self.limits.bytes.unwrap_or(usize::MAX)
    }

    pub fn limits_depth(&self) -> bool {
        self.limits.depth.is_some()
    }

    /// Whether a node has a phrase that fits, so many calls below the start rule.
    pub fn fits(&self, node: NodeId, calls: u32) -> bool {
        self.limits.depth.is_none_or(|most| self.heights[node.0].saturating_add(calls) < most)
    }

    /// Whether each node of a route from the start rule fits.
    pub fn admits(&self, checked: &Checked, route: &[NodeId]) -> bool {
        let pass = |calls: u32, &node: &NodeId| {
            let is_call = matches!(checked.node(node).kind, NodeKind::Rule(_));
            self.fits(node, calls).then_some(calls + u32::from(is_call))
        };
        route.iter().try_fold(0, pass).is_some()
    }
}

/// Starts from no phrase at all, and lowers each height until none changes.
fn heights(checked: &Checked) -> Vec<u32> {
    checked.tree.fixpoint(u32::MAX, |id, heights| {
        let parts = checked.tree.derived(id).iter().map(|part| heights[part.0]);
        match checked.node(id).kind {
            NodeKind::Choice(_) => parts.min().unwrap_or(u32::MAX),
            NodeKind::Repeat { count: Count::Optional | Count::Any, .. } => 0,
            NodeKind::Rule(_) => parts.fold(1, u32::saturating_add),
            _ => parts.max().unwrap_or(0),
        }
    })
}

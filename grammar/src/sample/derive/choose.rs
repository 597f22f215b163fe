//! Picks the way through sequences, choices and repeats, and shares out the bytes to spend.

use super::{Derivation, Frame, Style, TRIES};
use crate::chance::weighted;
use crate::{Count, NodeId, Sampler, Way};

/// Below this many nested rules, only the way out is taken.
const DEEPEST: u32 = 80;

impl Derivation<'_, '_> {
    /// Whether to head for the end by the shortest way.
    fn closing(&self, frame: Frame) -> bool {
        let long = self.text.bytes() as u64 > 4 * self.request.spare + 40;
        self.request.style == Style::Plain || long || frame.depth > DEEPEST
    }

    /// Whether this decision should be left to chance, as the requested one keeps failing.
    fn is_random(&mut self) -> bool {
        self.tries > 1 && self.sampler.rng.u32(..2 * TRIES) < self.tries
    }

    pub(super) fn sequence(&mut self, frame: Frame, parts: &[NodeId]) {
        self.text.work += parts.len() / 4;
        let plan = &self.sampler.plan;
        let mut takers = parts.iter().filter(|&&part| plan.room(part) > 0).count() as u64;
        let mut spare = frame.spare;
        for &part in parts.iter().rev() {
            let room = self.sampler.plan.room(part);
            let share = match takers {
                _ if room == 0 => 0,
                1 => spare,
                _ => self.sampler.rng.u64(..=2 * spare / takers).min(room),
            };
            takers -= u64::from(room > 0);
            spare -= share;
            self.push(frame, part, share);
        }
        self.unspent = spare;
    }

    pub(super) fn choice(&mut self, frame: Frame, alternatives: &[NodeId]) {
        let (closing, is_random, routed) =
            (self.closing(frame), self.is_random(), self.routed(frame));
        let Sampler { plan, bounds, rng, .. } = &mut *self.sampler;
        let extra = |id: NodeId| plan.least[id.0] - plan.least[frame.node.0];
        let is_barred =
            |id: NodeId| plan.needs[id.0] & !frame.allowed != 0 || !bounds.fits(id, frame.depth);
        let rank = |id: NodeId| (is_barred(id), plan.unchecked[id.0]);
        let best =
            alternatives.iter().map(|&id| (rank(id), plan.exit[id.0])).min().unwrap_or_default();
        let weights = alternatives.iter().map(|&id| {
            if rank(id) > best.0 {
                0.0
            } else if is_random {
                1.0
            } else if closing {
                f32::from(plan.exit[id.0] == best.1) * plan.weight[id.0]
            } else if extra(id) > frame.spare {
                plan.weight[id.0] / (1.5 + (extra(id) - frame.spare) as f32 / 2.0)
            } else {
                // The more there is to spend, the more an alternative must be able to grow.
                let taken = extra(id).saturating_add(plan.room(id)).min(frame.spare);
                let share = (taken + 8) as f32 / (frame.spare + 8) as f32;
                plan.weight[id.0] * share * share
            }
        });
        let chosen = routed.unwrap_or_else(|| alternatives[weighted(rng, weights)]);
        let spare = frame.spare.saturating_sub(extra(chosen));
        self.note_way(frame.node, Some(chosen));
        self.text.work += alternatives.len() / 8;
        self.push(frame, chosen, spare);
    }

    /// The parser takes a default way only if the next token starts no other.
    fn note_way(&mut self, id: NodeId, way: Way) {
        let decision = self.sampler.checked.decision(id);
        if decision.default == Some(way) && !decision.looks_ahead() {
            self.forbidden.union_with(&decision.tokens);
        }
    }

    pub(super) fn repeat(&mut self, frame: Frame, body: NodeId, count: Count) {
        let required = count == Count::AtLeastOne && !frame.again;
        let cost = if required { 0 } else { self.sampler.plan.least[body.0] };
        let chance = if required || self.routed(frame).is_some() {
            1.0
        } else if !self.permits(frame, body) || self.sampler.plan.unchecked[body.0] > 0 {
            0.0
        } else if self.is_random() {
            0.5
        } else if self.closing(frame) {
            0.0
        } else if cost > frame.spare {
            0.15
        } else {
            // A run of single characters, such as a name, should not use up all there is to spend.
            let most = if frame.again && self.sampler.plan.room(body) == 0 { 0.85 } else { 0.97 };
            most * (frame.spare + 2) as f32 / (frame.spare + 6) as f32
        };
        if self.sampler.rng.f32() >= chance {
            self.note_way(frame.node, None);
            self.unspent = frame.spare;
            return;
        }
        let spare = frame.spare.saturating_sub(cost);
        let mut share = spare;
        if count != Count::Optional {
            share = self.sampler.rng.u64(..=spare).min(self.sampler.plan.room(body));
            self.push_frame(Frame { again: true, spare: spare - share, on_route: None, ..frame });
        }
        self.push(frame, body, share);
    }
}

//! A drawing that remembers its size.

use std::fmt;

use railroad::svg::{Element, HDir, Renderer};
use railroad::{Node, NodeGeometry};

/// A container asks each of its parts for its size several times, and the part then asks its own
/// parts. Without this between the levels, that takes time exponential in the nesting.
pub(super) struct Measured<N> {
    inner: N,
    geometry: NodeGeometry,
}

impl<N: Node> Measured<N> {
    pub fn new(inner: N) -> Self {
        Self { geometry: inner.compute_geometry(), inner }
    }
}

impl<N: Node> Node for Measured<N> {
    fn entry_height(&self) -> i64 {
        self.geometry.entry_height
    }

    fn height(&self) -> i64 {
        self.geometry.height
    }

    fn width(&self) -> i64 {
        self.geometry.width
    }

    fn draw(&self, x: i64, y: i64, direction: HDir) -> Element {
        self.inner.draw_with_geometry(x, y, direction, &self.geometry)
    }

    fn render_with_geometry(
        &self,
        out: &mut Renderer<'_>,
        x: i64,
        y: i64,
        direction: HDir,
        _: &NodeGeometry,
    ) -> fmt::Result {
        self.inner.render_with_geometry(out, x, y, direction, &self.geometry)
    }
}

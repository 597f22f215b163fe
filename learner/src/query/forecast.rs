//! Foretells how many queries are left, between two milestones of a run.

/// The queries that follow a milestone: a fixed number, and a percentage of those before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rest {
    fixed: usize,
    percent: usize,
    /// So many of the earliest do not count.
    ignored: usize,
}

impl Rest {
    pub const fn new(fixed: usize, percent: usize) -> Self {
        Rest { fixed, percent, ignored: 0 }
    }

    /// The same, with the percentage taken only of the queries after the first `ignored`.
    pub fn ignoring(self, ignored: usize) -> Self {
        Rest { ignored, ..self }
    }

    fn after(self, asked: usize) -> usize {
        self.fixed + asked.saturating_sub(self.ignored) * self.percent / 100
    }
}

/// What is expected from one milestone until the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    total: usize,
    next: Rest,
    most: usize,
}

impl Forecast {
    /// For a milestone that has taken `asked` queries, in a run of at `most` so many.
    pub fn new(asked: usize, rest: Rest, next: Rest, most: usize) -> Self {
        Forecast { total: asked + rest.after(asked), next, most }
    }

    /// The queries left. A stage that overruns is expected to end at once, with all others to come.
    pub fn left(self, asked: usize) -> usize {
        let total = self.total.max(asked + self.next.after(asked));
        total.min(self.most).saturating_sub(asked)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forecast_counts_down_to_what_later_stages_need_or_the_limit_allows() {
        let forecast = Forecast::new(1_000, Rest::new(0, 200), Rest::new(500, 10), 10_000);
        let left = [1_000, 2_000, 5_000, 9_900, 11_000].map(|asked| forecast.left(asked));
        assert_eq!(left, [2_000, 1_000, 1_000, 100, 0]);
        assert_eq!(Rest::new(500, 200).ignoring(900).after(1_000), 700);
    }
}

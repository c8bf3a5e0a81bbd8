//! How much one container may write.

use keelwatch_model::Timestamp;

use super::BudgetSettings;

/// A token bucket that fills by the times of the lines and not by the clock. So a line's fate depends on when it
/// was written, and reading an hour's lines in a second after an outage costs the writer nothing.
pub(super) struct Budget {
    rate: f64,
    burst: f64,
    left: f64,
    filled: Option<Timestamp>,
}

impl Budget {
    pub fn new(settings: BudgetSettings) -> Self {
        let burst = f64::from(settings.burst.get());
        Self { rate: f64::from(settings.lines_per_second.get()), burst, left: burst, filled: None }
    }

    pub fn admits(&mut self, at: Timestamp, bytes: usize) -> bool {
        let elapsed = at.duration_since(*self.filled.get_or_insert(at)).as_secs_f64();
        // The two streams' lines are a little out of order. More than that is a clock being set back.
        if !(-1.0..=0.0).contains(&elapsed) {
            self.left = self.burst.min(self.left + elapsed.max(0.0) * self.rate);
            self.filled = Some(at);
        }
        let admitted = self.left >= 1.0;
        if admitted {
            self.left -= (1 + bytes / 1024) as f64;
        }
        admitted
    }
}

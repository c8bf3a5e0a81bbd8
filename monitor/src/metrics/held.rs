//! Gauges that are true only while their owner has the work.

use std::collections::BTreeSet;

use prometheus::IntGaugeVec;

/// The series of one gauge that were set through it. They go when it is dropped, so a replica that has handed
/// a partition over does not go on reporting its last values.
pub struct Held {
    gauge: &'static IntGaugeVec,
    series: BTreeSet<Vec<String>>,
}

impl Held {
    pub fn new(gauge: &'static IntGaugeVec) -> Self {
        Self { gauge, series: BTreeSet::new() }
    }

    pub fn set(&mut self, labels: &[&str], value: impl TryInto<i64>) {
        self.gauge.with_label_values(labels).set(value.try_into().unwrap_or(i64::MAX));
        self.series.insert(labels.iter().map(|&label| label.to_owned()).collect());
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        for labels in &self.series {
            // It fails only if the series has gone already.
            let _ = self.gauge.remove_label_values(labels);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::{OPEN_INCIDENTS, render};

    #[test]
    fn series_go_with_their_holder_and_an_odd_name_stays_one_label() {
        let (mut first, mut second) = (Held::new(&OPEN_INCIDENTS), Held::new(&OPEN_INCIDENTS));
        first.set(&["eu", "critical"], 2);
        second.set(&["a\"} 1\\", "info"], 3);
        assert!(
            render().unwrap().contains(r#"keelwatch_open_incidents{cluster="eu",severity="critical"} 2"#)
        );
        drop(first);
        let text = render().unwrap();
        let series: Vec<_> =
            text.lines().filter(|line| line.starts_with("keelwatch_open_incidents")).collect();
        assert_eq!(series, [r#"keelwatch_open_incidents{cluster="a\"} 1\\",severity="info"} 3"#]);
    }
}

//! How much a run does.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use fastrand::Rng;
use keelwatch_model::text::digest;

#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) episodes: usize,
    /// Seconds from one episode's start to the next.
    pub(crate) episode_gap: Range<f64>,
    /// For each of the three services.
    pub(crate) over_kafka: Pace,
    pub(crate) embedded: Pace,
    pub(crate) broker: Pace,
    /// For each receiver.
    pub(crate) receivers: Pace,
    pub(crate) failover_limit: Option<Duration>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pace {
    /// Faults of the broker stop at this number. Others go on for as long as the stream does.
    pub least: usize,
    /// Seconds from one fault's recovery to the next fault.
    pub calm: Range<f64>,
}

impl Plan {
    pub const FULL: Self = Self {
        episodes: 60,
        episode_gap: 4.0..12.0,
        over_kafka: Pace { least: 34, calm: 0.0..3.0 },
        embedded: Pace { least: 100, calm: 0.0..3.0 },
        broker: Pace { least: 3, calm: 90.0..150.0 },
        receivers: Pace { least: 5, calm: 30.0..100.0 },
        failover_limit: Some(Duration::from_secs(15)),
    };

    pub const SHORT: Self = Self {
        episodes: 6,
        episode_gap: 2.0..6.0,
        over_kafka: Pace { least: 5, calm: 3.0..12.0 },
        embedded: Pace { least: 6, calm: 5.0..15.0 },
        broker: Pace { least: 1, calm: 25.0..50.0 },
        receivers: Pace { least: 2, calm: 10.0..40.0 },
        failover_limit: None,
    };
}

pub struct Setup {
    pub plan: Plan,
    pub seed: u64,
    /// The binary to test.
    pub keelwatch: PathBuf,
    /// An empty folder.
    pub folder: PathBuf,
}

impl Setup {
    /// Short enough to type.
    pub fn any_seed() -> u64 {
        fastrand::u64(..1_000_000)
    }

    /// Each part has dice of its own, so that its choices do not depend on how the parts interleave.
    pub(crate) fn dice(&self, part: &str) -> Dice {
        let hash = digest(&[&self.seed.to_string(), part]);
        Dice(Rng::with_seed(u64::from_str_radix(&hash, 16).expect("a digest is 16 hexadecimal digits")))
    }
}

pub(crate) struct Dice(pub Rng);

impl Dice {
    pub fn seconds(&mut self, range: &Range<f64>) -> Duration {
        Duration::from_secs_f64(range.start + self.0.f64() * (range.end - range.start))
    }

    /// Every card of `first` once, and then those of `later` over and over, shuffled each time.
    pub fn deal<T: Copy>(&mut self, first: &[T], later: &[T]) -> impl Iterator<Item = T> + use<T> {
        let (mut rng, later) = (self.0.fork(), later.to_vec());
        std::iter::once(first.to_vec()).chain(std::iter::repeat(later)).flat_map(move |mut deck| {
            rng.shuffle(&mut deck);
            deck
        })
    }
}

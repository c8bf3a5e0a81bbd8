//! Measuring lag: readers leave a bookmark, and the probe compares it with the partition's end.
//!
//! A reader that is held up by its stage moves no bookmark, so its lag is seen to grow.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};

use crate::Lag;
use crate::backend::{Positions, Topic};

/// How soon a bookmark follows a reader that moves, and one that only gains or loses partitions.
const WHILE_READING: Duration = Duration::from_millis(200);
const WHILE_IDLE: Duration = Duration::from_secs(5);

type Place = (Topic, Mutex<Positions>);

#[derive(Default)]
pub struct Lags {
    places: Mutex<Vec<Weak<Place>>>,
    measured: Mutex<Vec<Lag>>,
}

/// Its partitions are measured until it is dropped.
pub struct Bookmark {
    place: Arc<Place>,
    noted: Instant,
    has_moved: bool,
}

impl Lags {
    pub fn bookmark(&self, topic: Topic) -> Bookmark {
        let place = Arc::new((topic, Mutex::default()));
        let mut places = lock(&self.places);
        places.retain(|place| place.strong_count() > 0);
        places.push(Arc::downgrade(&place));
        Bookmark { place, noted: Instant::now(), has_moved: true }
    }

    /// Asks `end` for each partition that is being read. If one has no answer, the last measure stands.
    pub fn measure(&self, end: impl Fn(Topic, i32) -> Option<i64>) {
        let places: Vec<_> = lock(&self.places).iter().filter_map(Weak::upgrade).collect();
        let mut lags = BTreeMap::new();
        for (topic, positions) in places.iter().map(Arc::as_ref) {
            let positions = lock(positions).clone();
            for (partition, position) in positions {
                let Some(end) = end(*topic, partition) else { return };
                lags.insert((topic.name(), partition), u64::try_from(end - position).unwrap_or(0));
            }
        }
        let lags = lags.into_iter().map(|((topic, partition), records)| Lag { topic, partition, records });
        *lock(&self.measured) = lags.collect();
    }

    pub fn measured(&self) -> Vec<Lag> {
        lock(&self.measured).clone()
    }
}

impl Bookmark {
    /// Call it after each fetch. The consumer's own position is used because it also passes transaction markers.
    pub fn follow(&mut self, consumer: &BaseConsumer<impl ConsumerContext>, fetched: bool) {
        let is_first = fetched && lock(&self.place.1).is_empty();
        self.has_moved |= fetched;
        if !is_first && self.noted.elapsed() < if self.has_moved { WHILE_READING } else { WHILE_IDLE } {
            return;
        }
        let Ok(positions) = consumer.position() else { return };
        // A partition has no position until its first record.
        let known = positions.elements().into_iter().filter_map(|element| {
            Some((element.partition(), element.offset().to_raw().filter(|&offset| offset >= 0)?))
        });
        *lock(&self.place.1) = known.collect();
        // A transaction's marker comes a moment after its records.
        (self.noted, self.has_moved) = (Instant::now(), fetched);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lag_outlasts_a_missing_answer_and_goes_with_its_reader() {
        let lags = Lags::default();
        let bookmark = lags.bookmark(Topic::Logs);
        *lock(&bookmark.place.1) = [(0, 40), (3, 101)].into();
        lags.measure(|_, _| Some(100));
        lags.measure(|_, partition| (partition == 0).then_some(500));
        let lag = |partition, records| Lag { topic: "logs", partition, records };
        assert_eq!(lags.measured(), [lag(0, 60), lag(3, 0)]);
        drop(bookmark);
        lags.measure(|_, _| Some(100));
        assert_eq!(lags.measured(), []);
    }
}

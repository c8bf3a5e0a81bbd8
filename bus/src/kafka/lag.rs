//! Measuring lag: readers leave a bookmark, and the probe compares it with the partition's end.
//!
//! A reader that is held up by its stage moves no bookmark, so its lag is seen to grow. One that has just found
//! nothing to read has no lag, so an idle process asks the brokers nothing more.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use rdkafka::consumer::{BaseConsumer, Consumer, ConsumerContext};

use crate::Lag;
use crate::backend::Topic;

/// How soon a bookmark follows a reader that moves, and one that only gains or loses partitions.
const WHILE_READING: Duration = Duration::from_millis(200);
const WHILE_IDLE: Duration = Duration::from_secs(5);
/// Several times as long as a fetch waits for a record.
const IDLE_FOR: Duration = Duration::from_secs(1);

#[derive(Clone)]
struct Place {
    topic: Topic,
    /// A partition has no position until its first record.
    positions: Vec<(i32, Option<i64>)>,
    /// When the last fetch ended, if it brought nothing.
    found_nothing: Option<Instant>,
}

#[derive(Default)]
pub struct Lags {
    places: Mutex<Vec<Weak<Mutex<Place>>>>,
    measured: Mutex<Vec<Lag>>,
}

/// Its partitions are measured until it is dropped.
pub struct Bookmark {
    place: Arc<Mutex<Place>>,
    /// `None` until the first fetch.
    noted: Option<Instant>,
    has_moved: bool,
}

impl Lags {
    pub fn bookmark(&self, topic: Topic) -> Bookmark {
        let place = Arc::new(Mutex::new(Place { topic, positions: Vec::new(), found_nothing: None }));
        let mut places = lock(&self.places);
        places.retain(|place| place.strong_count() > 0);
        places.push(Arc::downgrade(&place));
        Bookmark { place, noted: None, has_moved: false }
    }

    /// Asks `end` for each partition that may be behind. If one has no answer, the last measure stands.
    pub fn measure(&self, end: impl Fn(Topic, i32) -> Option<i64>) {
        let places: Vec<_> =
            lock(&self.places).iter().filter_map(Weak::upgrade).map(|place| lock(&place).clone()).collect();
        let mut lags = BTreeMap::new();
        for Place { topic, positions, found_nothing } in places {
            let is_idle = found_nothing.is_some_and(|at| at.elapsed() < IDLE_FOR);
            for (partition, position) in positions {
                let records = match position {
                    _ if is_idle => Some(0),
                    Some(position) => {
                        end(topic, partition).map(|end| u64::try_from(end - position).unwrap_or(0))
                    }
                    None => continue,
                };
                let Some(records) = records else { return };
                lags.insert((topic.name(), partition), records);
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
        lock(&self.place).found_nothing = (!fetched).then(Instant::now);
        self.has_moved |= fetched;
        let pause = if self.has_moved { WHILE_READING } else { WHILE_IDLE };
        if self.noted.is_some_and(|at| at.elapsed() < pause) {
            return;
        }
        let Ok(positions) = consumer.position() else { return };
        let positions = positions
            .elements()
            .into_iter()
            .map(|element| (element.partition(), element.offset().to_raw().filter(|&offset| offset >= 0)));
        lock(&self.place).positions = positions.collect();
        (self.noted, self.has_moved) = (Some(Instant::now()), false);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(lags: &Lags) -> Bookmark {
        let bookmark = lags.bookmark(Topic::Logs);
        lock(&bookmark.place).positions = vec![(0, Some(40)), (1, None), (3, Some(101))];
        bookmark
    }

    fn measured(lags: &Lags) -> Vec<(i32, u64)> {
        lags.measured().iter().map(|lag| (lag.partition, lag.records)).collect()
    }

    #[test]
    fn lag_outlasts_a_missing_answer_and_goes_with_its_reader() {
        let lags = Lags::default();
        let bookmark = reading(&lags);
        lags.measure(|_, _| Some(100));
        lags.measure(|_, partition| (partition == 0).then_some(500));
        assert_eq!(measured(&lags), [(0, 60), (3, 0)]);
        drop(bookmark);
        lags.measure(|_, _| Some(100));
        assert_eq!(measured(&lags), []);
    }

    #[test]
    fn an_idle_reader_costs_no_request_but_one_that_has_stopped_fetching_does() {
        let lags = Lags::default();
        let bookmark = reading(&lags);
        // Ahead of the clock, so that it is recent however slowly this runs.
        lock(&bookmark.place).found_nothing = Some(Instant::now() + Duration::from_secs(3600));
        lags.measure(|_, _| unreachable!());
        assert_eq!(measured(&lags), [(0, 0), (1, 0), (3, 0)]);
        lock(&bookmark.place).found_nothing = Some(Instant::now() - IDLE_FOR);
        lags.measure(|_, _| Some(100));
        assert_eq!(measured(&lags), [(0, 60), (3, 0)]);
    }
}

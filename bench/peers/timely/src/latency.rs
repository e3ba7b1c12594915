//! `latency`: a sum by key in small epochs, whose records are due at a fixed rate.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::vec::Map;
use timely::worker::Worker;

use crate::dataflow::{
    Checksum, Dense, INPUT_BATCH, Records, Source, add_all, fold, mix, sum_by_key,
};

const EPOCH: u64 = 1_000;
const KEYS: usize = 100;
const UNPACED_EPOCHS: u64 = 20_000;
const START_DELAY: Duration = Duration::from_millis(10);

/// How long after its last record was due each epoch's total came, in seconds.
#[derive(Clone, Default)]
pub struct Delays(Arc<Mutex<Vec<f64>>>);

impl Delays {
    /// The report's fields for all but the first tenth, if there are any delays.
    pub fn fields(&self) -> String {
        let mut delays = self.0.lock().expect("no worker panicked");
        let warm = delays.len() / 10;
        let sorted = &mut delays[warm..];
        if sorted.is_empty() {
            return String::new();
        }
        sorted.sort_by(f64::total_cmp);
        let (median, p99) = (sorted[sorted.len() / 2], sorted[sorted.len() * 99 / 100]);
        format!(r#", "median": {median}, "p99": {p99}"#)
    }
}

/// Record `i` is due `i / rate` seconds after `start`. With no rate, all are due at once.
#[derive(Clone, Copy)]
struct Timetable {
    start: Instant,
    rate: f64,
    records: u64,
}

impl Timetable {
    fn due(&self) -> u64 {
        if self.rate == 0.0 {
            return self.records;
        }
        let elapsed = Instant::now().checked_duration_since(self.start);
        let due = elapsed.map_or(0, |elapsed| (elapsed.as_secs_f64() * self.rate) as u64 + 1);
        due.min(self.records)
    }

    fn since(&self, record: u64) -> f64 {
        self.start.elapsed().as_secs_f64() - record as f64 / self.rate
    }
}

/// Gives the workers' job. `rate` is in records a second, or 0 for no limit.
pub fn job(rate: u64, tuned: bool, delays: Delays) -> impl Fn(&mut Worker) -> u64 {
    let epochs = match rate {
        0 => UNPACED_EPOCHS,
        _ => (rate / 2 / EPOCH).max(1),
    };
    delays.0.lock().expect("unshared").reserve(epochs as usize);
    let plan = Timetable {
        start: Instant::now() + START_DELAY,
        rate: rate as f64,
        records: epochs * EPOCH,
    };
    move |worker| {
        let checksum = Checksum::default();
        let mut source = Source::new();
        let (sum, delays) = (checksum.clone(), delays.clone());
        worker.dataflow(|scope| {
            let numbers = source.to_stream(scope);
            let sums = match tuned {
                true => sum_locally_first(numbers),
                false => sum_by_key(numbers.map(pair), |&key| key.into()),
            };
            let add_terms = |total: &mut u64, sums: &mut Vec<(u32, u64)>| {
                for &(key, sum) in sums.iter() {
                    *total = total.wrapping_add(mix(key.into()).wrapping_mul(sum));
                }
            };
            let parts = fold(sums, Pipeline, add_terms, |_, part| [part]);
            let arrive = move |epoch: u64, total: u64| {
                sum.add(mix(total.wrapping_add(epoch)));
                if rate > 0 {
                    let delay = plan.since((epoch + 1) * EPOCH - 1);
                    delays.0.lock().expect("no worker panicked").push(delay);
                }
                None::<()>
            };
            fold(parts, Exchange::new(|_| 0), add_all, arrive);
        });
        pace(worker, source, plan);
        checksum.finish(worker)
    }
}

fn pair(i: u64) -> (u32, u64) {
    ((mix(i) % KEYS as u64) as u32, i & 255)
}

fn sum_locally_first(numbers: Records<u64>) -> Records<(u32, u64)> {
    let absorb = |sums: &mut Dense<u64, KEYS>, batch: &mut Vec<u64>| {
        for (key, value) in batch.iter().copied().map(pair) {
            sums.0[key as usize] += value;
        }
    };
    fold(
        fold(numbers, Pipeline, absorb, |_, sums| sums.into_nonzero()),
        Exchange::new(|&(key, _): &(u32, u64)| key.into()),
        Dense::<u64, KEYS>::add_all,
        |_, sums| sums.into_nonzero(),
    )
}

/// Sends this worker's records as they fall due, and steps in between without parking.
fn pace(worker: &mut Worker, mut source: Source<u64>, plan: Timetable) {
    let step = worker.peers() as u64;
    let mut next = worker.index() as u64;
    while next < plan.records {
        // A worker that is behind sends several epochs for one step.
        let due = plan.due().min(next + INPUT_BATCH * step);
        while next < due {
            let end = due.min((next / EPOCH + 1) * EPOCH);
            let count = (end - next).div_ceil(step);
            source.send_batch(&mut (0..count).map(|i| next + i * step).collect());
            next += count * step;
            source.advance_to(next / EPOCH);
        }
        worker.step();
    }
}

//! `keyed-small` and `keyed-large`: a sum by key.

use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::vec::Map;
use timely::worker::Worker;

use crate::dataflow::{Checksum, Dense, Records, Source, feed, fold, mix, sum_by_key};

/// The number of keys in `keyed-small`.
pub const SMALL: usize = 1_000;
/// The number of keys in `keyed-large`.
pub const LARGE: usize = 1_000_000;
const RECORDS: u64 = 50_000_000;

/// Exchanges every record, and sums in a hash map.
pub fn stock<const KEYS: usize>(worker: &mut Worker) -> u64 {
    run(worker, |numbers| {
        sum_by_key(numbers.map(pair::<KEYS>), |&key| key.into())
    })
}

/// Sums in an array on each worker, and exchanges only the partial sums.
pub fn tuned<const KEYS: usize>(worker: &mut Worker) -> u64 {
    run(worker, |numbers| {
        let absorb = |sums: &mut Dense<u64, KEYS>, batch: &mut Vec<u64>| {
            for (key, value) in batch.iter().copied().map(pair::<KEYS>) {
                sums.0[key as usize] += value;
            }
        };
        fold(
            fold(numbers, Pipeline, absorb, |_, sums| sums.into_nonzero()),
            Exchange::new(|&(key, _): &(u32, u64)| key.into()),
            Dense::<u64, KEYS>::add_all,
            |_, sums| sums.into_nonzero(),
        )
    })
}

fn pair<const KEYS: usize>(i: u64) -> (u32, u64) {
    ((mix(i) % KEYS as u64) as u32, i & 255)
}

fn run(worker: &mut Worker, sums: impl FnOnce(Records<u64>) -> Records<(u32, u64)>) -> u64 {
    let checksum = Checksum::default();
    let mut source = Source::new();
    worker.dataflow(|scope| {
        checksum.sink(sums(source.to_stream(scope)), |(key, sum)| {
            mix(key.into()).wrapping_mul(sum)
        });
    });
    feed(worker, &mut source, 0..RECORDS, |i| i);
    source.close();
    checksum.finish(worker)
}

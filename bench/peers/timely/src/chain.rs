//! `chain`: eight stateless operators and a sum.

use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::vec::{Filter, Map};
use timely::worker::Worker;

use crate::dataflow::{Checksum, Records, Source, add_all, feed, fold, total};

const EPOCHS: u64 = 200;
const RECORDS_PER_EPOCH: u64 = 1_000_000;
const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// One timely operator per step.
pub fn stock(worker: &mut Worker) -> u64 {
    run(worker, |numbers| {
        let results = numbers
            .map(|x| x * 3 + 1)
            .filter(|x| x & 7 != 0)
            .map(|x| x ^ (x >> 7))
            .map(|x| x.wrapping_mul(MULTIPLIER))
            .filter(|x| x & 15 != 0)
            .map(|x| x.wrapping_add(12345))
            .map(|x| x ^ (x >> 11))
            .map(|x| x >> 3);
        fold(results, Pipeline, add_all, |_, sum| [sum])
    })
}

/// All the steps and the sum in one loop over each input batch.
pub fn tuned(worker: &mut Worker) -> u64 {
    run(worker, |numbers| {
        let absorb = |sum: &mut u64, batch: &mut Vec<u64>| {
            *sum = batch
                .iter()
                .map(|x| x * 3 + 1)
                .filter(|x| x & 7 != 0)
                .map(|x| (x ^ (x >> 7)).wrapping_mul(MULTIPLIER))
                .filter(|x| x & 15 != 0)
                .map(|x| x.wrapping_add(12345))
                .map(|x| (x ^ (x >> 11)) >> 3)
                .fold(*sum, u64::wrapping_add);
        };
        fold(numbers, Pipeline, absorb, |_, sum| [sum])
    })
}

/// Feeds `partial_sums`, which gives one sum per worker and epoch.
fn run(worker: &mut Worker, partial_sums: impl FnOnce(Records<u64>) -> Records<u64>) -> u64 {
    let checksum = Checksum::default();
    let mut source = Source::new();
    worker.dataflow(|scope| {
        checksum.sink(total(partial_sums(source.to_stream(scope))), |sum| sum);
    });
    for epoch in 0..EPOCHS {
        let first = epoch * RECORDS_PER_EPOCH;
        feed(worker, &mut source, first..first + RECORDS_PER_EPOCH, |i| i);
        source.advance_to(epoch + 1);
    }
    source.close();
    checksum.finish(worker)
}

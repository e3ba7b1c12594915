//! Event time on timely.
//!
//! A timestamp for each millisecond would leave ten records in a batch. So records carry their own
//! times, and a batch's timestamp only bounds them from below. The frontier is then a watermark.

use std::collections::VecDeque;
use std::hint::black_box;

use timely::dataflow::ProbeHandle;
use timely::dataflow::channels::pact::ParallelizationContract;
use timely::dataflow::operators::{Operator, Probe};
use timely::worker::Worker;

use super::market::{Event, Millis, nth, time_of};
use crate::dataflow::{Batches, Checksum, GOLDEN, INPUT_BATCH, Records, Source};

const EVENTS: u64 = 10_000_000;
/// How far a worker may read beyond the results, which bounds memory.
const AHEAD: Millis = 26_000;

/// Feeds `query` with what `select` makes of this worker's events, and sums `term` of its results.
pub fn run<D: Clone + 'static, R: 'static>(
    worker: &mut Worker,
    select: impl Fn(Event) -> Option<D>,
    query: impl FnOnce(Records<D>) -> Records<R>,
    term: impl Fn(R) -> u64 + 'static,
) -> u64 {
    let checksum = Checksum::default();
    let mut source = Source::new();
    let probe = ProbeHandle::new();
    worker.dataflow(|scope| {
        checksum
            .sink(query(source.to_stream(scope)), term)
            .probe_with(&probe);
    });
    let (index, peers) = (worker.index() as u64, worker.peers());
    let span = INPUT_BATCH * peers as u64;
    for first in (0..EVENTS).step_by(span as usize) {
        let end = EVENTS.min(first + span);
        let mut batch = Vec::with_capacity(INPUT_BATCH as usize);
        for n in (first + index..end).step_by(peers) {
            // Events stand for outside data, so those that are dropped must still be made.
            let event = nth(n);
            if let Event::Bid(bid) = &event {
                black_box(bid.auction ^ bid.bidder ^ bid.price);
            }
            if let Some(record) = select(event) {
                batch.push(record);
            }
        }
        source.advance_to(time_of(first));
        source.send_batch(&mut batch);
        source.advance_to(time_of(end));
        worker.step();
        worker.step_or_park_while(None, || probe.less_than(&(time_of(first) - AHEAD)));
    }
    source.close();
    checksum.finish(worker)
}

/// Routes by a hash, since every hot key is a multiple of 100.
pub fn route(key: u64) -> u64 {
    key.wrapping_mul(GOLDEN) >> 32
}

/// The state and logic of an operator.
pub trait Stage<D>: 'static {
    type Output: 'static;

    /// Takes one record, at any time from the watermark on.
    fn absorb(&mut self, record: D, results: &mut Vec<Self::Output>);

    /// Is told that every record before `watermark` has come.
    fn advance(&mut self, watermark: Millis, results: &mut Vec<Self::Output>);
}

/// Runs a stage on each worker.
pub fn apply<'scope, D: 'static, S: Stage<D>>(
    records: Records<'scope, D>,
    pact: impl ParallelizationContract<Millis, Vec<D>>,
    mut stage: S,
) -> Records<'scope, S::Output> {
    records.unary_frontier::<Batches<S::Output>, _, _, _>(pact, "Stage", |capability, _| {
        let mut held = Some(capability);
        let mut results = Vec::new();
        move |(input, frontier), output| {
            let Some(capability) = &mut held else { return };
            input.for_each(|_, batch| {
                batch
                    .drain(..)
                    .for_each(|record| stage.absorb(record, &mut results));
            });
            let watermark = frontier.frontier().first().copied().unwrap_or(Millis::MAX);
            if watermark > *capability.time() {
                stage.advance(watermark, &mut results);
            }
            if !results.is_empty() {
                output.session(&*capability).give_container(&mut results);
                results.clear();
            }
            match watermark {
                Millis::MAX => held = None,
                _ => capability.downgrade(&watermark),
            }
        }
    })
}

/// A state for each open span of `SIZE` milliseconds.
pub struct Panes<S, const SIZE: Millis> {
    first: u64,
    open: VecDeque<S>,
}

impl<S, const SIZE: Millis> Default for Panes<S, SIZE> {
    fn default() -> Self {
        Self {
            first: time_of(0) / SIZE,
            open: VecDeque::new(),
        }
    }
}

impl<S: Default, const SIZE: Millis> Panes<S, SIZE> {
    /// The state of the pane that includes `at`.
    #[inline(always)]
    pub fn at(&mut self, at: Millis) -> &mut S {
        let index = (at / SIZE - self.first) as usize;
        if index >= self.open.len() {
            self.grow(index + 1);
        }
        &mut self.open[index]
    }

    #[cold]
    fn grow(&mut self, panes: usize) {
        self.open.resize_with(panes, S::default);
    }

    /// Removes the oldest pane if it is complete, and gives its end and its state.
    pub fn close(&mut self, watermark: Millis) -> Option<(Millis, S)> {
        let end = (self.first + 1) * SIZE;
        let state = self.open.pop_front_if(|_| end <= watermark)?;
        self.first += 1;
        Some((end, state))
    }
}

//! Input, aggregation and checksum operators that the workloads share.

use std::cell::Cell;
use std::collections::VecDeque;
use std::hash::Hash;
use std::ops::{AddAssign, Range};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use timely::ExchangeData;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::channels::pact::{Exchange, ParallelizationContract, Pipeline};
use timely::dataflow::operators::generic::OutputBuilder;
use timely::dataflow::operators::generic::builder_rc::OperatorBuilder;
use timely::dataflow::operators::{Capability, Operator};
use timely::dataflow::{InputHandle, StreamVec};
use timely::progress::operate::FrontierInterest;
use timely::worker::Worker;

/// Records per input batch. Smaller batches measured slower, and larger ones no faster.
pub const INPUT_BATCH: u64 = 8192;

/// A stream whose time is an epoch or a round.
pub type Records<'scope, D> = StreamVec<'scope, u64, D>;

/// Builds the batches of a `Records` stream.
pub type Batches<D> = CapacityContainerBuilder<Vec<D>>;

/// The handle that feeds a `Records` stream.
pub type Source<D> = InputHandle<u64, Batches<D>>;

/// The increment of splitmix64.
pub const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// The splitmix64 finaliser, with its increment added first.
pub fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(GOLDEN);
    let x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

/// This worker's contiguous part of `all`.
pub fn share(worker: &Worker, all: Range<u64>) -> Range<u64> {
    let bound = |index| all.start + (all.end - all.start) * index as u64 / worker.peers() as u64;
    bound(worker.index())..bound(worker.index() + 1)
}

/// Sends `record(i)` for this worker's part of `all`, stepping after each batch to keep it in cache.
pub fn feed<D: Clone + 'static>(
    worker: &mut Worker,
    source: &mut Source<D>,
    all: Range<u64>,
    record: impl Fn(u64) -> D,
) {
    let own = share(worker, all);
    for start in own.clone().step_by(INPUT_BATCH as usize) {
        let end = own.end.min(start + INPUT_BATCH);
        source.send_batch(&mut (start..end).map(&record).collect());
        worker.step();
    }
}

/// Steps until every dataflow has ended. Timely spins briefly before it parks, which is as quick
/// as spinning for ever and does not collapse on a busy machine.
pub fn drain(worker: &mut Worker) {
    while worker.step_or_park(None) {}
}

/// A worker's running part of the checksum.
#[derive(Clone, Default)]
pub struct Checksum(Rc<Cell<u64>>);

impl Checksum {
    /// Adds one term.
    pub fn add(&self, term: u64) {
        self.0.set(self.0.get().wrapping_add(term));
    }

    /// Adds `term` of every record, passing on only the stream's progress.
    pub fn sink<'scope, D: 'static>(
        &self,
        records: Records<'scope, D>,
        term: impl Fn(D) -> u64 + 'static,
    ) -> Records<'scope, ()> {
        let checksum = self.clone();
        records.unary::<Batches<()>, _, _, _>(Pipeline, "Checksum", |_, _| {
            move |input, _| {
                input.for_each(|_, batch| batch.drain(..).for_each(|d| checksum.add(term(d))));
            }
        })
    }

    /// Runs the worker to its end and gives the total.
    pub fn finish(self, worker: &mut Worker) -> u64 {
        drain(worker);
        self.0.get()
    }
}

/// Absorbs batches into one state per time as they arrive, and emits `finish` of each complete
/// time, in order. Timely has no aggregation operator of its own.
pub fn fold<'scope, D: 'static, S: Default + 'static, I: IntoIterator<Item: 'static>>(
    records: Records<'scope, D>,
    pact: impl ParallelizationContract<u64, Vec<D>>,
    mut absorb: impl FnMut(&mut S, &mut Vec<D>) + 'static,
    mut finish: impl FnMut(u64, S) -> I + 'static,
) -> Records<'scope, I::Item> {
    let mut builder = OperatorBuilder::new("Fold".to_owned(), records.scope());
    let mut input = builder.new_input(records, pact);
    builder.set_notify_for(0, FrontierInterest::IfCapability);
    let (output, results) = builder.new_output();
    let mut output = OutputBuilder::<_, Batches<I::Item>>::from(output);
    let mut open: VecDeque<(Capability<u64>, S)> = VecDeque::new();
    builder.build(|_| {
        move |frontiers| {
            input.for_each(|capability, batch| {
                let time = capability.least().expect("every batch has a time");
                let slot = open.partition_point(|(held, _)| held.time() < time);
                if open.get(slot).is_none_or(|(held, _)| held.time() != time) {
                    open.insert(slot, (capability.delayed(time, 0), S::default()));
                }
                absorb(&mut open[slot].1, batch);
            });
            while let Some((held, state)) =
                open.pop_front_if(|(held, _)| !frontiers[0].less_equal(held.time()))
            {
                let results = finish(*held.time(), state);
                output
                    .activate()
                    .session(&held)
                    .give_iterator(results.into_iter());
            }
        }
    });
    results
}

/// Gives each time's wrapping sum, on worker 0.
pub fn total(numbers: Records<u64>) -> Records<u64> {
    fold(numbers, Exchange::new(|_| 0), add_all, |_, sum| [sum])
}

/// Adds a batch to a wrapping sum.
#[expect(clippy::ptr_arg, reason = "the signature that fold takes")]
pub fn add_all(sum: &mut u64, batch: &mut Vec<u64>) {
    *sum = batch.iter().copied().fold(*sum, u64::wrapping_add);
}

/// Gives each time's sum per key, from a hash map on the worker that `route` picks.
pub fn sum_by_key<'scope, K, V>(
    pairs: Records<'scope, (K, V)>,
    route: impl Fn(&K) -> u64 + 'static,
) -> Records<'scope, (K, V)>
where
    K: ExchangeData + Hash + Eq,
    V: ExchangeData + Default + AddAssign,
{
    fold(
        pairs,
        Exchange::new(move |(key, _): &(K, V)| route(key)),
        |sums: &mut FxHashMap<K, V>, batch| {
            for (key, value) in batch.drain(..) {
                *sums.entry(key).or_default() += value;
            }
        },
        |_, sums| sums,
    )
}

/// A sum for every key below `KEYS`.
pub struct Dense<V, const KEYS: usize>(pub Box<[V; KEYS]>);

impl<V: Clone + Default, const KEYS: usize> Default for Dense<V, KEYS> {
    fn default() -> Self {
        let zeros = vec![V::default(); KEYS].try_into();
        Self(zeros.ok().expect("the lengths agree"))
    }
}

impl<V: Copy + Default + PartialEq + AddAssign, const KEYS: usize> Dense<V, KEYS> {
    /// Adds a batch of (key, value) pairs.
    #[expect(clippy::ptr_arg, reason = "the signature that fold takes")]
    pub fn add_all(&mut self, batch: &mut Vec<(u32, V)>) {
        for &(key, value) in batch.iter() {
            self.0[key as usize] += value;
        }
    }

    /// The keys whose sum is not zero, ascending, with their sums.
    pub fn into_nonzero(self) -> impl Iterator<Item = (u32, V)> {
        let sums: Box<[V]> = self.0;
        (0..).zip(sums).filter(|(_, sum)| *sum != V::default())
    }
}

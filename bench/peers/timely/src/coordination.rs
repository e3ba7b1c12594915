//! `barrier`, `epochs` and `wide`: workloads whose cost is progress tracking.

use std::cell::Cell;
use std::rc::Rc;

use timely::dataflow::ProbeHandle;
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::vec::Map;
use timely::dataflow::operators::{ConnectLoop, Feedback, Operator, Probe};
use timely::worker::Worker;

use crate::dataflow::{Batches, Checksum, Records, Source, drain, total};

const BARRIER_ROUNDS: u64 = 2_000_000;
const EPOCHS: u64 = 500_000;
const MAPS_PER_SIDE: u64 = 4;
const WIDE_OPERATORS: usize = 1_000;
const WIDE_EPOCHS: u64 = 2_000;

/// Counts the rounds of an empty loop that worker 0 sees complete.
pub fn barrier(worker: &mut Worker) -> u64 {
    let checksum = Checksum::default();
    let notified = checksum.clone();
    let weight = u64::from(worker.index() == 0);
    worker.dataflow::<u64, _, _>(|scope| {
        let (handle, cycle) = scope.feedback::<Vec<()>>(1);
        cycle
            .unary_frontier::<Batches<()>, _, _, _>(Pipeline, "Barrier", |capability, _| {
                let mut held = Some(capability);
                move |(_, frontier), _| {
                    let Some(round) = &mut held else { return };
                    if frontier.less_equal(round.time()) {
                        return;
                    }
                    notified.add(weight);
                    match round.time() + 1 {
                        BARRIER_ROUNDS => held = None,
                        next => round.downgrade(&next),
                    }
                }
            })
            .connect_loop(handle);
    });
    checksum.finish(worker)
}

/// Counts the epochs whose result reaches the sink with the right value.
pub fn epochs<const DIVISOR: u64>(worker: &mut Worker) -> u64 {
    let checksum = Checksum::default();
    let mut source = Source::new();
    let probe = ProbeHandle::new();
    let expected = worker.peers() as u64 * (1 + MAPS_PER_SIDE) + MAPS_PER_SIDE;
    worker.dataflow(|scope| {
        let results = increments(total(increments(source.to_stream(scope))));
        checksum
            .sink(results, move |result| u64::from(result == expected))
            .probe_with(&probe);
    });
    for _ in 0..EPOCHS / DIVISOR {
        source.send(1);
        complete_epoch(worker, &mut source, &probe);
    }
    source.close();
    checksum.finish(worker)
}

fn increments(numbers: Records<u64>) -> Records<u64> {
    (0..MAPS_PER_SIDE).fold(numbers, |numbers, _| numbers.map(|x| x + 1))
}

/// Counts the frontier advances that each operator sees, and gives the least count on worker 0.
pub fn wide(worker: &mut Worker) -> u64 {
    let advances: Vec<Rc<Cell<u64>>> = (0..WIDE_OPERATORS).map(|_| Rc::default()).collect();
    let mut source = Source::new();
    let probe = ProbeHandle::new();
    worker.dataflow(|scope| {
        let row = advances.iter().cloned();
        row.fold(source.to_stream(scope), observe)
            .probe_with(&probe);
    });
    for _ in 0..WIDE_EPOCHS {
        complete_epoch(worker, &mut source, &probe);
    }
    source.close();
    drain(worker);
    match worker.index() {
        0 => advances.iter().map(|count| count.get()).min().unwrap_or(0),
        _ => 0,
    }
}

/// Passes records on, and counts the moves of its frontier to a later epoch.
fn observe(records: Records<u64>, advances: Rc<Cell<u64>>) -> Records<u64> {
    records.unary_frontier::<Batches<u64>, _, _, _>(Pipeline, "Observe", |_, _| {
        let mut seen = 0;
        move |(input, frontier), output| {
            input.for_each(|time, batch| output.session(&time).give_container(batch));
            if let Some(&epoch) = frontier.frontier().first()
                && epoch > seen
            {
                seen = epoch;
                advances.set(advances.get() + 1);
            }
        }
    })
}

fn complete_epoch(worker: &mut Worker, source: &mut Source<u64>, probe: &ProbeHandle<u64>) {
    source.advance_to(source.time() + 1);
    worker.step_or_park_while(None, || probe.less_than(source.time()));
}

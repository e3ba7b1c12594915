//! Runs a workload as one of several processes, over TCP.

use std::env;
use std::time::{Duration, Instant};

use timely::{CommunicationConfig, Config, WorkerConfig};

use crate::Job;
use crate::dataflow::{Source, drain};

/// Reads this process's place from the variables that dfgen's processes get, if they are set.
pub fn place(threads: usize) -> Option<Config> {
    let peers = env::var("DFGEN_PEERS").ok()?;
    let index = env::var("DFGEN_INDEX").expect("DFGEN_INDEX is set");
    let communication = CommunicationConfig::Cluster {
        threads,
        process: index.parse().expect("DFGEN_INDEX is a number"),
        addresses: peers.split(',').map(str::to_owned).collect(),
        report: false,
        zerocopy: false,
    };
    Some(Config {
        communication,
        worker: WorkerConfig::default(),
    })
}

/// Gives this process's part of the checksum, and its time from when all had connected.
pub fn execute(config: Config, job: Job) -> (u64, Duration) {
    let timed = move |worker: &mut _| {
        meet(worker);
        let start = Instant::now();
        (job(worker), start.elapsed())
    };
    timely::execute(config, timed)
        .expect("connecting")
        .join()
        .into_iter()
        .map(|part| part.expect("worker failed"))
        .fold((0, Duration::ZERO), |(sum, longest), (part, took)| {
            (sum.wrapping_add(part), longest.max(took))
        })
}

/// Waits for every worker, by an empty dataflow. Timely sleeps for whole seconds while it connects.
fn meet(worker: &mut timely::worker::Worker) {
    let mut source = Source::<u64>::new();
    worker.dataflow(|scope| {
        source.to_stream(scope);
    });
    source.close();
    drain(worker);
}

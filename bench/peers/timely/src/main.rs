//! The benchmark's workloads on timely dataflow. bench/README.md defines them and the command line.

mod chain;
mod cluster;
mod coordination;
mod dataflow;
mod graph;
mod keyed;
mod latency;
mod nexmark;
mod wordcount;

use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use timely::Config;
use timely::worker::Worker;

// Timely allocates every batch afresh and often frees it on another thread.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const USAGE: &str = "usage: timely-peer WORKLOAD VARIANT WORKERS [FILE | RATE]";
const EXIT_USAGE: u8 = 2;
const EXIT_UNSUPPORTED: u8 = 3;

/// One worker's part of a workload. The results of all workers add up to the checksum.
type Job = Box<dyn Fn(&mut Worker) -> u64 + Send + Sync>;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (workload, variant, workers, file) = match args.as_slice() {
        [workload, variant, workers] => (workload, variant, workers, None),
        [workload, variant, workers, file] => (workload, variant, workers, Some(file)),
        _ => return refuse(EXIT_USAGE, USAGE),
    };
    let Ok(workers) = workers.parse::<NonZeroUsize>() else {
        return refuse(EXIT_USAGE, "WORKERS must be a positive number");
    };
    let delays = latency::Delays::default();
    let job: Job = match (workload.as_str(), variant.as_str(), file) {
        ("latency", "stock" | "tuned", rate) => {
            let Ok(rate) = rate.map_or(Ok(0), |rate| rate.parse()) else {
                return refuse(EXIT_USAGE, "RATE must be a number");
            };
            Box::new(latency::job(rate, variant == "tuned", delays.clone()))
        }
        ("barrier", "stock", _) => Box::new(coordination::barrier),
        ("epochs", "stock", _) => Box::new(coordination::epochs::<1>),
        ("epochs/25", "stock", _) => Box::new(coordination::epochs::<25>),
        ("wide", "stock", _) => Box::new(coordination::wide),
        ("chain", "stock", _) => Box::new(chain::stock),
        ("chain", "tuned", _) => Box::new(chain::tuned),
        ("keyed-small", "stock", _) => Box::new(keyed::stock::<{ keyed::SMALL }>),
        ("keyed-small", "tuned", _) => Box::new(keyed::tuned::<{ keyed::SMALL }>),
        ("keyed-large", "stock", _) => Box::new(keyed::stock::<{ keyed::LARGE }>),
        ("keyed-large", "tuned", _) => Box::new(keyed::tuned::<{ keyed::LARGE }>),
        ("bfs", "stock", _) => Box::new(graph::bfs_stock),
        ("bfs" | "bfs-custom", "tuned", _) => Box::new(graph::bfs_tuned),
        ("pagerank", "stock", _) => Box::new(graph::pagerank_stock),
        ("pagerank", "tuned", _) => Box::new(graph::pagerank_tuned),
        ("wordcount", "stock", Some(file)) => reading(file.into(), wordcount::stock),
        ("wordcount", "tuned", Some(file)) => reading(file.into(), wordcount::tuned),
        ("wordcount", "stock" | "tuned", None) => {
            return refuse(EXIT_USAGE, "wordcount needs a FILE");
        }
        _ => match nexmark::find(workload, variant) {
            Some(query) => Box::new(query),
            None => return refuse(EXIT_UNSUPPORTED, &format!("no {variant} {workload}")),
        },
    };

    let (checksum, elapsed) = match cluster::place(workers.get()) {
        Some(config) => cluster::execute(config, job),
        None => {
            let start = Instant::now();
            (execute(workers.get(), job), start.elapsed())
        }
    };
    let seconds = elapsed.as_secs_f64();
    let percentiles = delays.fields();
    println!(r#"{{"checksum": {checksum}, "seconds": {seconds}{percentiles}}}"#);
    ExitCode::SUCCESS
}

fn refuse(status: u8, message: &str) -> ExitCode {
    eprintln!("{message}");
    ExitCode::from(status)
}

/// Binds a workload to its file. A read error ends the process, as other workers would wait for ever.
fn reading(file: PathBuf, run: fn(&mut Worker, &Path) -> io::Result<u64>) -> Job {
    Box::new(move |worker| {
        run(worker, &file).unwrap_or_else(|error| {
            eprintln!("{}: {error}", file.display());
            std::process::exit(1)
        })
    })
}

fn execute(workers: usize, job: Job) -> u64 {
    // `ProcessBinary` serialises every record, and measured up to several times slower.
    let config = match workers {
        1 => Config::thread(),
        _ => Config::process(workers),
    };
    timely::execute(config, job)
        .expect("starting workers")
        .join()
        .into_iter()
        .map(|part| part.expect("worker failed"))
        .fold(0, u64::wrapping_add)
}

//! `bfs` and `pagerank`. Each first loads the edges on the workers that own their sources.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::{Concat, ConnectLoop, Feedback, Operator, ToStream};
use timely::worker::Worker;

use crate::dataflow::{
    Batches, Checksum, Dense, Records, Source, drain, feed, fold, mix, sum_by_key,
};

const NODES: usize = 2_000_000;
const EDGES: u64 = 20_000_000;
const MEAN_DEGREE: usize = EDGES as usize / NODES;
const ROOT: u32 = 0;
const ROUNDS: u64 = 20;
const INITIAL_RANK: u32 = 1_000_000;
const BASE_RANK: u32 = 150_000;
const DAMPING_PERCENT: u64 = 85;

/// Workers own nodes in blocks of this many, few enough that a block's edges sort in cache.
const BLOCK: usize = 1 << 13;

type Edge = (u32, u32);
type Rank = (u32, u32);
/// A block's first node, and a sum for each of its nodes.
type BlockSums = (u32, Vec<u32>);

/// A join with the edges and a distinct, each over a hash table.
pub fn bfs_stock(worker: &mut Worker) -> u64 {
    let graph = HashGraph::load(worker);
    let mut seen = FxHashSet::default();
    bfs(
        worker,
        move |node| seen.insert(node),
        |_| (),
        move |node, next| next.extend(graph.targets(node)),
    )
}

/// Sorted edges, read in order, and a bit per node. A worker sends each node at most once.
pub fn bfs_tuned(worker: &mut Worker) -> u64 {
    let graph = SortedGraph::load(worker);
    let (mut seen, mut sent) = (NodeSet::new(), NodeSet::new());
    bfs(
        worker,
        move |node| seen.insert(node),
        sort_distinct,
        move |node, next| next.extend(graph.targets(node).iter().filter(|&&to| sent.insert(to))),
    )
}

fn bfs(
    worker: &mut Worker,
    mut first_visit: impl FnMut(u32) -> bool + 'static,
    order: fn(&mut [u32]),
    follow: impl FnMut(u32, &mut Vec<u32>) + 'static,
) -> u64 {
    let checksum = Checksum::default();
    let distances = checksum.clone();
    let root = (worker.index() == 0).then_some(ROOT);
    worker.dataflow(|scope| {
        let (handle, next) = scope.feedback(1);
        // A round's nodes are held until it is complete, so no later round can overtake it.
        let fresh = fold(
            root.to_stream(scope).concat(next),
            Exchange::new(|&node| route(node)),
            move |fresh: &mut Vec<u32>, batch| {
                fresh.extend(batch.iter().filter(|&&node| first_visit(node)));
            },
            move |distance, mut fresh| {
                distances.add(distance * fresh.len() as u64);
                order(&mut fresh);
                fresh
            },
        );
        expand(fresh, follow).connect_loop(handle);
    });
    checksum.finish(worker)
}

/// A join with the edges, a record per edge and round, and a sum in a hash map.
pub fn pagerank_stock(worker: &mut Worker) -> u64 {
    let graph = HashGraph::load(worker);
    pagerank(worker, |ranks| {
        let shares = expand(ranks, move |(node, rank), shares| {
            let targets = graph.targets(node);
            let share = share_per_edge(rank, targets);
            shares.push((node, BASE_RANK));
            shares.extend(targets.iter().map(|&to| (to, share)));
        });
        sum_by_key(shares, |&node| route(node))
    })
}

/// Sorted edges, and shares summed in an array on each worker before they are exchanged.
pub fn pagerank_tuned(worker: &mut Worker) -> u64 {
    let graph = SortedGraph::load(worker);
    pagerank(worker, |ranks| {
        let scatter = move |sums: &mut Dense<u32, NODES>, batch: &mut Vec<Rank>| {
            for &(node, rank) in batch.iter() {
                let targets = graph.targets(node);
                let share = share_per_edge(rank, targets);
                sums.0[node as usize] += BASE_RANK;
                for &to in targets {
                    sums.0[to as usize] += share;
                }
            }
        };
        // Whole blocks cross between cores much faster than (node, sum) pairs.
        let blocks = fold(ranks, Pipeline, scatter, |_, sums| {
            let firsts = (0..).step_by(BLOCK);
            let blocks = sums.0.chunks(BLOCK).map(<[u32]>::to_vec);
            firsts.zip(blocks).collect::<Vec<BlockSums>>()
        });
        let gather = |totals: &mut Dense<u32, NODES>, batch: &mut Vec<BlockSums>| {
            for (first, sums) in batch.drain(..) {
                for (total, sum) in totals.0[first as usize..].iter_mut().zip(sums) {
                    *total += sum;
                }
            }
        };
        let by_block = Exchange::new(|&(first, _): &BlockSums| route(first));
        fold(blocks, by_block, gather, |_, totals| totals.into_nonzero())
    })
}

/// Loops over `round`, which must leave each rank on its node's owner.
fn pagerank(worker: &mut Worker, round: impl FnOnce(Records<Rank>) -> Records<Rank>) -> u64 {
    let checksum = Checksum::default();
    let last = checksum.clone();
    let (index, peers) = (worker.index() as u64, worker.peers() as u64);
    let initial = (0..NODES as u32)
        .filter(move |&node| route(node) % peers == index)
        .map(|node| (node, INITIAL_RANK));
    worker.dataflow(|scope| {
        let (handle, ranks) = scope.feedback(1);
        round(initial.to_stream(scope).concat(ranks))
            .unary::<Batches<Rank>, _, _, _>(Pipeline, "Limit", |_, _| {
                move |input, output| {
                    input.for_each(|time, batch| {
                        if time.least() != Some(&(ROUNDS - 1)) {
                            return output.session(&time).give_container(batch);
                        }
                        for &(node, rank) in batch.iter() {
                            last.add(mix(mix(node.into()).wrapping_add(rank.into())));
                        }
                    });
                }
            })
            .connect_loop(handle);
    });
    checksum.finish(worker)
}

fn share_per_edge(rank: u32, targets: &[u32]) -> u32 {
    let damped = (u64::from(rank) * DAMPING_PERCENT / 100) as u32;
    damped.checked_div(targets.len() as u32).unwrap_or(0)
}

fn route(node: u32) -> u64 {
    u64::from(node) / BLOCK as u64
}

/// A flat map that yields after each batch. Timely's own would queue a whole round's output
/// before the next operator reads any of it.
fn expand<D: 'static>(
    records: Records<D>,
    mut logic: impl FnMut(D, &mut Vec<D>) + 'static,
) -> Records<D> {
    let scope = records.scope();
    records.unary::<Batches<D>, _, _, _>(Pipeline, "Expand", |_, info| {
        let activator = scope.activator_for(info.address);
        let mut waiting = VecDeque::new();
        move |input, output| {
            input.for_each(|time, batch| {
                waiting.push_back((time.retain_stamp(0), std::mem::take(batch)));
            });
            if let Some((time, batch)) = waiting.pop_front() {
                let mut results = Vec::with_capacity(batch.len() * (MEAN_DEGREE + 2));
                for record in batch {
                    logic(record, &mut results);
                }
                output.session(&time).give_container(&mut results);
            }
            if !waiting.is_empty() {
                activator.activate();
            }
        }
    })
}

/// Generates the edges, and has each one's owner `insert` it into its `store`.
fn load_edges<S: Default + 'static>(
    worker: &mut Worker,
    store: S,
    insert: impl Fn(&mut S, Edge) + 'static,
) -> S {
    let store = Rc::new(RefCell::new(store));
    let filling = Rc::clone(&store);
    let mut source = Source::new();
    worker.dataflow(|scope| {
        let by_source = Exchange::new(|&(from, _): &Edge| route(from));
        source
            .to_stream(scope)
            .sink(by_source, "Edges", move |(input, _)| {
                let store = &mut *filling.borrow_mut();
                input.for_each(|_, batch| batch.iter().for_each(|&edge| insert(store, edge)));
            });
    });
    let node = |i| (mix(i) % NODES as u64) as u32;
    feed(worker, &mut source, 0..EDGES, |i| {
        (node(2 * i), node(2 * i + 1))
    });
    source.close();
    drain(worker);
    store.take()
}

/// A worker's edges as a general join would hold them.
struct HashGraph(FxHashMap<u32, Vec<u32>>);

impl HashGraph {
    fn load(worker: &mut Worker) -> Self {
        let insert = |targets: &mut FxHashMap<u32, Vec<u32>>, (from, to)| {
            targets.entry(from).or_default().push(to);
        };
        Self(load_edges(worker, FxHashMap::default(), insert))
    }

    fn targets(&self, node: u32) -> &[u32] {
        self.0.get(&node).map_or(&[], Vec::as_slice)
    }
}

/// A worker's edges, radix-sorted by source: into blocks as they arrive, then within each block.
struct SortedGraph(Vec<Block>);

impl SortedGraph {
    fn load(worker: &mut Worker) -> Self {
        let empty = vec![Vec::new(); NODES.div_ceil(BLOCK)];
        let unsorted = load_edges(worker, empty, |blocks: &mut Vec<Vec<Edge>>, edge| {
            let block = &mut blocks[edge.0 as usize / BLOCK];
            if block.is_empty() {
                // Growing by doubling spends most of the load on fresh pages.
                block.reserve(BLOCK * MEAN_DEGREE * 33 / 32);
            }
            block.push(edge);
        });
        Self(unsorted.into_iter().map(Block::sort).collect())
    }

    fn targets(&self, node: u32) -> &[u32] {
        let (block, row) = (&self.0[node as usize / BLOCK], node as usize % BLOCK);
        &block.targets[block.starts[row] as usize..block.starts[row + 1] as usize]
    }
}

/// Compressed sparse rows for `BLOCK` nodes.
struct Block {
    starts: Box<[u32; BLOCK + 1]>,
    targets: Vec<u32>,
}

impl Block {
    fn sort(edges: Vec<Edge>) -> Self {
        let mut starts = Box::new([0; BLOCK + 1]);
        for &(from, _) in &edges {
            starts[from as usize % BLOCK] += 1;
        }
        for row in 0..BLOCK {
            starts[row + 1] += starts[row];
        }
        // Each entry is now its row's end; filling backwards moves it to the start.
        let mut targets = vec![0; edges.len()];
        for (from, to) in edges {
            let start = &mut starts[from as usize % BLOCK];
            *start -= 1;
            targets[*start as usize] = to;
        }
        Self { starts, targets }
    }
}

/// Sorts nodes, none of which is repeated, by way of their bits.
fn sort_distinct(nodes: &mut [u32]) {
    let mut set = NodeSet::new();
    for &node in nodes.iter() {
        set.insert(node);
    }
    let mut filled = 0;
    for (first, mut word) in (0..).step_by(64).zip(set.0) {
        while word != 0 {
            nodes[filled] = first + word.trailing_zeros();
            filled += 1;
            word &= word - 1;
        }
    }
}

/// A bit per node.
struct NodeSet(Vec<u64>);

impl NodeSet {
    fn new() -> Self {
        Self(vec![0; NODES.div_ceil(64)])
    }

    /// Adds `node`, and says whether it was absent.
    fn insert(&mut self, node: u32) -> bool {
        let (word, bit) = (&mut self.0[node as usize / 64], 1 << (node % 64));
        let absent = *word & bit == 0;
        *word |= bit;
        absent
    }
}

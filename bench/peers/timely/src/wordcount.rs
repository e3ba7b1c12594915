//! `wordcount`: each worker reads its own part of a text file.

use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use compact_str::CompactString;
use rustc_hash::{FxBuildHasher, FxHashMap};
use timely::dataflow::channels::pact::Pipeline;
use timely::dataflow::operators::Operator;
use timely::worker::Worker;

use crate::dataflow::{Batches, Checksum, Records, Source, fold, mix, share, sum_by_key};

/// The input's records are passages: whole lines, about this many bytes of them.
const PASSAGE_BYTES: u64 = 1 << 15;

/// A word, stored without allocation if it is short, and a number of occurrences.
type Count = (CompactString, u64);

/// Exchanges every word, and counts in a hash map.
pub fn stock(worker: &mut Worker, file: &Path) -> io::Result<u64> {
    run(worker, file, |passages| {
        passages.unary::<Batches<Count>, _, _, _>(Pipeline, "Words", |_, _| {
            |input, output| {
                input.for_each(|time, batch| {
                    let mut session = output.session(&time);
                    for passage in batch.iter() {
                        session.give_iterator(words(passage).map(|word| (word, 1)));
                    }
                });
            }
        })
    })
}

/// Counts the text between ASCII spaces as it stands, on each worker. Only the distinct tokens
/// are then split on other white space, lower-cased and exchanged.
pub fn tuned(worker: &mut Worker, file: &Path) -> io::Result<u64> {
    run(worker, file, |passages| {
        let absorb = |tokens: &mut FxHashMap<CompactString, u64>, batch: &mut Vec<String>| {
            for passage in batch.iter() {
                for token in passage.split_ascii_whitespace() {
                    match tokens.get_mut(token) {
                        Some(count) => *count += 1,
                        None => _ = tokens.insert(token.into(), 1),
                    }
                }
            }
        };
        fold(passages, Pipeline, absorb, |_, tokens| {
            let mut counts = Vec::new();
            for (token, count) in tokens {
                counts.extend(words(&token).map(|word| (word, count)));
            }
            counts
        })
    })
}

fn words(text: &str) -> impl Iterator<Item = CompactString> {
    text.split_whitespace().map(|word| {
        if !word.is_ascii() {
            // The simple mapping, as in Go: `str::to_lowercase` treats İ and a final Σ specially.
            return word
                .chars()
                .flat_map(|c| c.to_lowercase().take(1))
                .collect();
        }
        let mut word = CompactString::new(word);
        word.make_ascii_lowercase();
        word
    })
}

fn run(
    worker: &mut Worker,
    file: &Path,
    partial_counts: impl FnOnce(Records<String>) -> Records<Count>,
) -> io::Result<u64> {
    let checksum = Checksum::default();
    let mut source = Source::new();
    worker.dataflow(|scope| {
        // Hash maps index by the low bits, which routing must not make alike.
        let route = |word: &CompactString| FxBuildHasher.hash_one(word) >> 32;
        let counts = sum_by_key(partial_counts(source.to_stream(scope)), route);
        checksum.sink(
            counts,
            |(word, count)| mix(fnv1a(&word).wrapping_add(count)),
        );
    });
    feed_passages(worker, source, file)?;
    Ok(checksum.finish(worker))
}

/// Sends the lines that start in this worker's part of the file.
fn feed_passages(worker: &mut Worker, mut source: Source<String>, file: &Path) -> io::Result<()> {
    let mut reader = BufReader::new(File::open(file)?);
    let own = share(worker, 0..reader.get_ref().metadata()?.len());
    let mut position = 0;
    if own.start > 0 {
        position = reader.seek(SeekFrom::Start(own.start - 1))?;
        position += reader.skip_until(b'\n')? as u64;
    }
    while position < own.end {
        let length = PASSAGE_BYTES.min(own.end - position) as usize;
        let mut passage = Vec::with_capacity(2 * length);
        passage.resize(length, 0);
        reader.read_exact(&mut passage)?;
        if passage.last() != Some(&b'\n') {
            reader.read_until(b'\n', &mut passage)?;
        }
        position += passage.len() as u64;
        let passage = String::from_utf8(passage).map_err(|_| io::Error::other("not UTF-8"))?;
        source.send_batch(&mut vec![passage]);
        worker.step();
    }
    Ok(())
}

/// The 64-bit FNV-1a hash.
pub fn fnv1a(word: &str) -> u64 {
    word.bytes().fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
    })
}

//! The stages that work on windows.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::market::{Event, Millis, Text};
use super::stage::{Panes, Stage};

/// The size of every window.
pub const WINDOW: Millis = 10_000;
/// The step between sliding windows.
pub const SLIDE: Millis = WINDOW / 2;

/// An amount for a key, at an instant or at the last one of its window.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally<V> {
    pub key: u64,
    pub value: V,
    pub at: Millis,
}

/// Combines each key's values in a sliding window, from the two panes that make it.
pub struct Sliding<V, F> {
    panes: Panes<FxHashMap<u64, V>, SLIDE>,
    previous: FxHashMap<u64, V>,
    add: F,
}

impl<V, F: Fn(&mut V, V)> Sliding<V, F> {
    pub fn new(add: F) -> Self {
        Self {
            panes: Panes::default(),
            previous: FxHashMap::default(),
            add,
        }
    }
}

impl<V: Copy + Default + 'static, F: Fn(&mut V, V) + 'static> Stage<Tally<V>> for Sliding<V, F> {
    type Output = Tally<V>;

    #[inline]
    fn absorb(&mut self, tally: Tally<V>, _: &mut Vec<Tally<V>>) {
        (self.add)(
            self.panes.at(tally.at).entry(tally.key).or_default(),
            tally.value,
        );
    }

    fn advance(&mut self, watermark: Millis, results: &mut Vec<Tally<V>>) {
        while let Some((end, pane)) = self.panes.close(watermark) {
            if !pane.is_empty() {
                self.panes.at(end); // The next window has this pane too, even if it gets no more.
            }
            let mut window = replace(&mut self.previous, pane);
            for (&key, &value) in &self.previous {
                (self.add)(window.entry(key).or_default(), value);
            }
            results.extend(window.into_iter().map(|(key, value)| Tally {
                key,
                value,
                at: end - 1,
            }));
        }
    }
}

/// Adds up counts before they are exchanged, in an array that spills on a collision.
pub struct Combine {
    slots: Box<[Tally<u64>; Self::SLOTS]>,
    pane: u64,
}

impl Combine {
    const SLOTS: usize = 512;

    pub fn new() -> Self {
        Self {
            slots: Box::new([Tally::default(); Self::SLOTS]),
            pane: 0,
        }
    }
}

impl Stage<(u64, Millis)> for Combine {
    type Output = Tally<u64>;

    #[inline]
    fn absorb(&mut self, (key, at): (u64, Millis), results: &mut Vec<Tally<u64>>) {
        let at = at / SLIDE * SLIDE + SLIDE - 1;
        let slot = &mut self.slots[key as usize % Self::SLOTS];
        if (slot.key, slot.at) != (key, at) {
            results
                .extend(Some(replace(slot, Tally { key, value: 0, at })).filter(|t| t.value > 0));
        }
        slot.value += 1;
    }

    fn advance(&mut self, watermark: Millis, results: &mut Vec<Tally<u64>>) {
        if replace(&mut self.pane, watermark / SLIDE) != self.pane {
            results.extend(self.slots.iter_mut().map(take).filter(|t| t.value > 0));
        }
    }
}

/// Keeps the records with the greatest score in each span of `SIZE`.
pub struct Top<D, F, const SIZE: Millis> {
    panes: Panes<(u64, Vec<D>), SIZE>,
    time_and_score: F,
}

impl<D, F: Fn(&D) -> (Millis, u64), const SIZE: Millis> Top<D, F, SIZE> {
    pub fn new(time_and_score: F) -> Self {
        Self {
            panes: Panes::default(),
            time_and_score,
        }
    }
}

impl<D: 'static, F: Fn(&D) -> (Millis, u64) + 'static, const SIZE: Millis> Stage<D>
    for Top<D, F, SIZE>
{
    type Output = D;

    #[inline]
    fn absorb(&mut self, record: D, _: &mut Vec<D>) {
        let (at, score) = (self.time_and_score)(&record);
        let (best, leaders) = self.panes.at(at);
        if score > *best {
            *best = score;
            leaders.clear();
        }
        if score == *best {
            leaders.push(record);
        }
    }

    fn advance(&mut self, watermark: Millis, results: &mut Vec<D>) {
        while let Some((_, (_, leaders))) = self.panes.close(watermark) {
            results.extend(leaders);
        }
    }
}

/// Joins people to the auctions that they open in the same window.
#[derive(Default)]
pub struct NewSellers(Panes<Newcomers, WINDOW>);

#[derive(Default)]
struct Newcomers {
    names: FxHashMap<u64, Text>,
    reserves: Vec<(u64, u64)>,
}

impl Stage<Event> for NewSellers {
    type Output = (u64, Text, u64);

    #[inline]
    fn absorb(&mut self, event: Event, _: &mut Vec<Self::Output>) {
        match event {
            Event::Person(p) => _ = self.0.at(p.at).names.insert(p.id, p.name),
            Event::Auction(a) => self.0.at(a.at).reserves.push((a.seller, a.reserve)),
            Event::Bid(_) => {}
        }
    }

    fn advance(&mut self, watermark: Millis, results: &mut Vec<Self::Output>) {
        while let Some((_, Newcomers { names, reserves })) = self.0.close(watermark) {
            let named = |(seller, reserve)| Some((seller, *names.get(&seller)?, reserve));
            results.extend(reserves.into_iter().filter_map(named));
        }
    }
}

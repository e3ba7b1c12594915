//! The stages that keep state for each person.

use std::mem::replace;

use rustc_hash::FxHashMap;

use super::market::{Event, Millis, Person};
use super::sales::Sale;
use super::stage::Stage;
use super::windows::Tally;

/// How long a person is remembered.
const MEMORY: Millis = 600_000;

/// Says when to look for state to forget: once a minute of event time.
#[derive(Default)]
struct Sweeper(u64);

impl Sweeper {
    fn due(&mut self, watermark: Millis) -> bool {
        replace(&mut self.0, watermark / 60_000) != self.0
    }
}

/// Joins auctions to their sellers. An auction is kept only while its seller is yet to come.
#[derive(Default)]
pub struct Suggestions {
    people: FxHashMap<u64, Person>,
    waiting: FxHashMap<u64, Vec<(u64, Millis)>>,
    sweeper: Sweeper,
}

impl Stage<Event> for Suggestions {
    type Output = (Person, u64);

    #[inline]
    fn absorb(&mut self, event: Event, results: &mut Vec<Self::Output>) {
        let pair =
            |p: &Person, (id, at): (u64, Millis)| (p.at.abs_diff(at) <= MEMORY).then_some((*p, id));
        match event {
            Event::Person(p) => {
                let early = self.waiting.remove(&p.id).unwrap_or_default();
                results.extend(early.into_iter().filter_map(|auction| pair(&p, auction)));
                self.people.insert(p.id, *p);
            }
            Event::Auction(a) => match self.people.get(&a.seller) {
                Some(p) => results.extend(pair(p, (a.id, a.at))),
                None => self.waiting.entry(a.seller).or_default().push((a.id, a.at)),
            },
            Event::Bid(_) => {}
        }
    }

    fn advance(&mut self, watermark: Millis, _: &mut Vec<Self::Output>) {
        if self.sweeper.due(watermark) {
            self.people.retain(|_, p| p.at + MEMORY >= watermark);
            self.waiting
                .retain(|_, all| all.iter().any(|(_, at)| at + MEMORY >= watermark));
        }
    }
}

/// Gives the average of a seller's last ten prices, after each sale.
#[derive(Default)]
pub struct LastTen {
    pending: Vec<Sale>,
    sellers: FxHashMap<u64, History>,
    sweeper: Sweeper,
}

#[derive(Default)]
struct History {
    prices: [u64; 10],
    total: u64,
    sold: usize,
    latest: Millis,
}

impl Stage<Sale> for LastTen {
    type Output = Tally<u64>;

    #[inline]
    fn absorb(&mut self, sale: Sale, _: &mut Vec<Tally<u64>>) {
        self.pending.push(sale);
    }

    fn advance(&mut self, watermark: Millis, results: &mut Vec<Tally<u64>>) {
        self.pending
            .sort_unstable_by_key(|sale| (sale.auction.expires, sale.auction.id));
        let ready = self
            .pending
            .partition_point(|sale| sale.auction.expires < watermark);
        for Sale { auction, price } in self.pending.drain(..ready) {
            let (key, at) = (auction.seller, auction.expires);
            let history = self.sellers.entry(key).or_default();
            if history.latest + MEMORY <= at {
                *history = History::default();
            }
            history.latest = at;
            history.total += price;
            history.total -= replace(&mut history.prices[history.sold % 10], price);
            history.sold += 1;
            results.push(Tally {
                key,
                value: history.total / history.sold.min(10) as u64,
                at,
            });
        }
        if self.sweeper.due(watermark) {
            self.sellers
                .retain(|_, history| history.latest + MEMORY > watermark);
        }
    }
}

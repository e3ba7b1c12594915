//! The winning bids of queries 4 and 6.

use std::mem::take;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::Concat;
use timely::dataflow::operators::generic::OutputBuilder;
use timely::dataflow::operators::generic::builder_rc::OperatorBuilder;
use timely::dataflow::operators::vec::Broadcast;
use timely::progress::operate::FrontierInterest;

use super::market::{Auction, Bid, Event, Millis};
use super::stage::{Stage, apply, route};
use crate::dataflow::{Batches, Records};

/// Sends each auction and its bids to one worker.
pub fn stock(events: Records<Event>) -> Records<Sale> {
    let by_auction = Exchange::new(|event: &Event| {
        route(match event {
            Event::Person(_) => 0,
            Event::Auction(auction) => auction.id,
            Event::Bid(bid) => bid.auction,
        })
    });
    apply(events, by_auction, Sales::default())
}

/// Leaves bids where they are, and sends each auction to every worker.
pub fn tuned(events: Records<Event>) -> Records<Sale> {
    if events.scope().peers() == 1 {
        return apply(events, Pipeline, Sales::default());
    }
    let (events, auctions) = copy_auctions(events);
    let local = apply(
        events.concat(auctions.broadcast()),
        Pipeline,
        Sales::default(),
    );
    apply(
        local,
        Exchange::new(|sale: &Sale| route(sale.auction.id)),
        Sales::default(),
    )
}

/// Passes batches on whole, and gives their auctions as a second stream.
fn copy_auctions(events: Records<Event>) -> (Records<Event>, Records<Event>) {
    let mut builder = OperatorBuilder::new("CopyAuctions".to_owned(), events.scope());
    let mut input = builder.new_input(events, Pipeline);
    builder.set_notify_for(0, FrontierInterest::Never);
    let (to_all, all) = builder.new_output();
    let (to_auctions, auctions) = builder.new_output();
    let mut to_all = OutputBuilder::<_, Batches<Event>>::from(to_all);
    let mut to_auctions = OutputBuilder::<_, Batches<Event>>::from(to_auctions);
    builder.build(|_| {
        move |_| {
            input.for_each(|time, batch| {
                let found = batch
                    .iter()
                    .filter(|event| matches!(event, Event::Auction(_)));
                to_auctions
                    .activate()
                    .session(&time)
                    .give_iterator(found.cloned());
                to_all.activate().session(&time).give_container(batch);
            });
        }
    });
    (all, auctions)
}

/// An auction with its highest valid bid, which is zero while it has none.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Sale {
    pub auction: Auction,
    pub price: u64,
}

/// Gives each auction's highest valid bid when it closes.
#[derive(Default)]
struct Sales {
    open: FxHashMap<u64, Sale>,
    /// Bids whose auction may be on its way from another worker.
    unplaced: Vec<Bid>,
}

impl Sales {
    /// Applies a bid, if its auction is here.
    fn place(&mut self, bid: &Bid) -> bool {
        let Some(Sale { auction, price }) = self.open.get_mut(&bid.auction) else {
            return false;
        };
        let valid =
            (auction.at <= bid.at) & (bid.at < auction.expires) & (bid.price >= auction.reserve);
        *price = (*price).max(bid.price * u64::from(valid));
        true
    }

    fn close(&mut self, watermark: Millis, results: &mut Vec<Sale>) {
        let closed = self
            .open
            .extract_if(|_, sale| sale.auction.expires < watermark);
        results.extend(closed.map(|(_, sale)| sale).filter(|sale| sale.price > 0));
    }
}

impl Stage<Event> for Sales {
    type Output = Sale;

    #[inline]
    fn absorb(&mut self, event: Event, _: &mut Vec<Sale>) {
        match event {
            Event::Auction(a) => {
                _ = self.open.entry(a.id).or_insert(Sale {
                    auction: *a,
                    price: 0,
                })
            }
            Event::Bid(bid) if !self.place(&bid) => self.unplaced.push(bid),
            _ => {}
        }
    }

    fn advance(&mut self, watermark: Millis, results: &mut Vec<Sale>) {
        let mut unplaced = take(&mut self.unplaced);
        for bid in unplaced.extract_if(.., |bid| bid.at < watermark) {
            self.place(&bid);
        }
        self.unplaced = unplaced;
        self.close(watermark, results);
    }
}

/// Takes sales that other workers found among their own bids.
impl Stage<Sale> for Sales {
    type Output = Sale;

    fn absorb(&mut self, sale: Sale, _: &mut Vec<Sale>) {
        let best = self.open.entry(sale.auction.id).or_insert(sale);
        best.price = best.price.max(sale.price);
    }

    fn advance(&mut self, watermark: Millis, results: &mut Vec<Sale>) {
        self.close(watermark, results);
    }
}

//! `nexmark-q0` to `nexmark-q8`.
//!
//! Stock feeds every event to timely, and has an operator for each step. Tuned runs the stateless
//! steps in the loop that makes the events, and exchanges partial results in place of bids.

mod market;
mod sales;
mod stage;
mod state;
mod windows;

use timely::ExchangeData;
use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::vec::{Filter, Map};
use timely::worker::Worker;

use crate::dataflow::{GOLDEN, Records, mix};
use crate::wordcount::fnv1a;
use market::{Bid, Event, FIRST_CATEGORY, Millis, Person, Text};
use sales::Sale;
use stage::{apply, route, run};
use state::{LastTen, Suggestions};
use windows::{Combine, NewSellers, SLIDE, Sliding, Tally, Top, WINDOW};

/// Finds a workload by its name and variant.
pub fn find(workload: &str, variant: &str) -> Option<fn(&mut Worker) -> u64> {
    Some(match (workload.strip_prefix("nexmark-")?, variant) {
        ("q0", "stock") => |w| run(w, Some, bids, bid_term),
        ("q0", "tuned") => |w| run(w, Event::bid, |bids| bids, bid_term),
        ("q1", "stock") => |w| run(w, Some, |e| bids(e).map_in_place(to_euros), bid_term),
        ("q1", "tuned") => |w| run(w, bid_in_euros, |bids| bids, bid_term),
        ("q2", "stock") => |w| run(w, Some, |e| bids(e).filter(is_chosen).map(offer), term),
        ("q2", "tuned") => |w| run(w, |e| e.bid().filter(is_chosen).map(offer), |o| o, term),
        ("q3", "stock") => |w| run(w, Some, |e| q3(e.filter(is_local)), suggestion_term),
        ("q3", "tuned") => |w| run(w, only(is_local), q3, suggestion_term),
        ("q4", "stock") => |w| run(w, Some, |e| q4(sales::stock(e.filter(is_trade))), mean_term),
        ("q4", "tuned") => |w| run(w, only(is_trade), |e| q4(sales::tuned(e)), mean_term),
        ("q5", "stock") => |w| run(w, Some, |e| q5(bids(e).map(one_bid)), window_term),
        ("q5", "tuned") => |w| {
            run(
                w,
                |e| e.bid().map(|b| (b.auction, b.at)),
                q5_combined,
                window_term,
            )
        },
        ("q6", "stock") => |w| {
            run(
                w,
                Some,
                |e| q6(sales::stock(e.filter(is_trade))),
                tally_term,
            )
        },
        ("q6", "tuned") => |w| run(w, only(is_trade), |e| q6(sales::tuned(e)), tally_term),
        ("q7", "stock") => |w| run(w, Some, |e| q7(bids(e)), bid_term),
        ("q7", "tuned") => |w| run(w, Event::bid, q7, bid_term),
        ("q8", "stock") => |w| run(w, Some, |e| q8(e.filter(is_opening)), seller_term),
        ("q8", "tuned") => |w| run(w, only(is_opening), q8, seller_term),
        _ => return None,
    })
}

fn only(keep: impl Fn(&Event) -> bool) -> impl Fn(Event) -> Option<Event> {
    move |event| Some(event).filter(&keep)
}

fn bids(events: Records<Event>) -> Records<Bid> {
    events.flat_map(Event::bid)
}

fn to_euros(bid: &mut Bid) {
    bid.price = bid.price * 89 / 100;
}

fn bid_in_euros(event: Event) -> Option<Bid> {
    let mut bid = event.bid()?;
    to_euros(&mut bid);
    Some(bid)
}

fn is_chosen(bid: &Bid) -> bool {
    bid.auction.is_multiple_of(123)
}

fn offer(bid: Bid) -> [u64; 2] {
    [bid.auction, bid.price]
}

fn one_bid(bid: Bid) -> Tally<u64> {
    Tally {
        key: bid.auction,
        value: 1,
        at: bid.at,
    }
}

fn is_local(event: &Event) -> bool {
    match event {
        Event::Person(person) => matches!(person.state.0, "OR" | "ID" | "CA"),
        Event::Auction(auction) => auction.category == FIRST_CATEGORY,
        Event::Bid(_) => false,
    }
}

fn is_trade(event: &Event) -> bool {
    !matches!(event, Event::Person(_))
}

fn is_opening(event: &Event) -> bool {
    !matches!(event, Event::Bid(_))
}

fn by_person(event: &Event) -> u64 {
    route(match event {
        Event::Person(person) => person.id,
        Event::Auction(auction) => auction.seller,
        Event::Bid(bid) => bid.bidder,
    })
}

fn q3(events: Records<Event>) -> Records<(Person, u64)> {
    apply(events, Exchange::new(by_person), Suggestions::default())
}

fn q4(sales: Records<Sale>) -> Records<Tally<(u64, u64)>> {
    let prices = sales.map(|Sale { auction, price }| Tally {
        key: auction.category,
        value: (price, 1),
        at: auction.expires,
    });
    let add = |sum: &mut (u64, u64), (total, count)| *sum = (sum.0 + total, sum.1 + count);
    apply(
        prices,
        Exchange::new(|t: &Tally<_>| t.key),
        Sliding::new(add),
    )
}

fn q5(counts: Records<Tally<u64>>) -> Records<Tally<u64>> {
    let pact = Exchange::new(|t: &Tally<_>| route(t.key));
    let totals = apply(counts, pact, Sliding::new(|sum: &mut u64, n| *sum += n));
    top::<_, SLIDE>(totals, |t| (t.at, t.value))
}

fn q5_combined(bids: Records<(u64, Millis)>) -> Records<Tally<u64>> {
    q5(apply(bids, Pipeline, Combine::new()))
}

fn q6(sales: Records<Sale>) -> Records<Tally<u64>> {
    let by_seller = Exchange::new(|sale: &Sale| route(sale.auction.seller));
    apply(sales, by_seller, LastTen::default())
}

fn q7(bids: Records<Bid>) -> Records<Bid> {
    top::<_, WINDOW>(bids, |bid| (bid.at, bid.price))
}

fn q8(events: Records<Event>) -> Records<(u64, Text, u64)> {
    apply(events, Exchange::new(by_person), NewSellers::default())
}

/// Finds each worker's leaders, then the best of those on worker 0.
fn top<D: ExchangeData, const SIZE: Millis>(
    records: Records<D>,
    time_and_score: impl Fn(&D) -> (Millis, u64) + Copy + 'static,
) -> Records<D> {
    let leaders = apply(records, Pipeline, Top::<_, _, SIZE>::new(time_and_score));
    apply(
        leaders,
        Exchange::new(|_| 0),
        Top::<_, _, SIZE>::new(time_and_score),
    )
}

fn term<const N: usize>(fields: [u64; N]) -> u64 {
    mix(fields.into_iter().fold(0, |sum: u64, field| {
        sum.wrapping_mul(GOLDEN).wrapping_add(field)
    }))
}

fn bid_term(bid: Bid) -> u64 {
    term([bid.auction, bid.bidder, bid.price, bid.at])
}

fn suggestion_term((person, auction): (Person, u64)) -> u64 {
    let [name, city, state] = [person.name, person.city, person.state].map(|text| fnv1a(text.0));
    term([name, city, state, auction])
}

fn tally_term(tally: Tally<u64>) -> u64 {
    term([tally.key, tally.value, tally.at])
}

fn window_term(tally: Tally<u64>) -> u64 {
    term([tally.key, tally.value, tally.at + 1])
}

fn mean_term(
    Tally {
        key,
        value: (total, count),
        at,
    }: Tally<(u64, u64)>,
) -> u64 {
    term([key, total / count, at + 1])
}

fn seller_term((person, name, reserve): (u64, Text, u64)) -> u64 {
    term([person, fnv1a(name.0), reserve])
}

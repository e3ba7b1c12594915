//! The events of examples/nexmark/market, which explains the model.

use std::hint::select_unpredictable;

use serde::{Deserialize, Deserializer, Serialize};

use crate::dataflow::mix;

/// An instant, in milliseconds since 1970.
pub type Millis = u64;

/// The lowest of the auctions' categories.
pub const FIRST_CATEGORY: u64 = 10;

const START: Millis = 1_436_918_400_000;
const EVENTS_PER_MILLI: u64 = 10;
const LONGEST_AUCTION: Millis = 2 * (OPEN_AUCTIONS * ROUND / AUCTIONS_PER_ROUND / EVENTS_PER_MILLI);
const ROUND: u64 = 50;
const AUCTIONS_PER_ROUND: u64 = 3;
const FIRST_ID: u64 = 1000;
const CATEGORIES: u64 = 5;
const ACTIVE_PEOPLE: u64 = 1000;
const OPEN_AUCTIONS: u64 = 100;
const LEAD: u64 = 10;
const HOT_EVERY: u64 = 100;

const NAMES: [&str; 8] = [
    "Ada", "Bruno", "Chen", "Dalia", "Emeka", "Freya", "Goran", "Hana",
];
const CITIES: [&str; 6] = ["Tucson", "Fresno", "Nampa", "Eugene", "Tacoma", "Casper"];
const STATES: [&str; 6] = ["AZ", "CA", "ID", "OR", "WA", "WY"];
const DECADES: [u64; 6] = [100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];

/// A string that is copied without allocating, as Go's are.
#[derive(Clone, Copy, Serialize)]
pub struct Text(pub &'static str);

// Timely asks for this, but its channels within a process never call it.
impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from).map(|text| Text(text.leak()))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Person {
    pub id: u64,
    pub name: Text,
    pub city: Text,
    pub state: Text,
    pub at: Millis,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Auction {
    pub id: u64,
    pub seller: u64,
    pub category: u64,
    pub reserve: u64,
    pub at: Millis,
    pub expires: Millis,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Bid {
    pub auction: u64,
    pub bidder: u64,
    pub price: u64,
    pub at: Millis,
}

/// The rare kinds are boxed, which keeps a batch of bids small.
#[derive(Clone, Serialize, Deserialize)]
pub enum Event {
    Person(Box<Person>),
    Auction(Box<Auction>),
    Bid(Bid),
}

impl Event {
    /// The bid, if the event is one.
    pub fn bid(self) -> Option<Bid> {
        match self {
            Event::Bid(bid) => Some(bid),
            _ => None,
        }
    }
}

/// The time of event `n`.
pub fn time_of(n: u64) -> Millis {
    START + n / EVENTS_PER_MILLI
}

/// Event `n`.
#[inline(always)]
pub fn nth(n: u64) -> Event {
    let at = time_of(n);
    let (person, place) = (n / ROUND, n % ROUND);
    let auction = || person * AUCTIONS_PER_ROUND + place.min(AUCTIONS_PER_ROUND) - 1;
    let mut dice = Dice(mix(2 * n));
    match place {
        0 => {
            let name = Text(NAMES[dice.index(&NAMES)]);
            let home = dice.index(&STATES);
            let (city, state) = (Text(CITIES[home]), Text(STATES[home]));
            Event::Person(Box::new(Person {
                id: FIRST_ID + person,
                name,
                city,
                state,
                at,
            }))
        }
        1..=AUCTIONS_PER_ROUND => {
            let mut prices = Dice(mix(2 * n + 1));
            Event::Auction(Box::new(Auction {
                id: FIRST_ID + auction(),
                seller: dice.person(person, 0),
                category: FIRST_CATEGORY + dice.below(CATEGORIES),
                reserve: prices.price() + prices.price(),
                at,
                expires: at + 1 + dice.below(LONGEST_AUCTION),
            }))
        }
        _ => Event::Bid(Bid {
            auction: dice.auction(auction()),
            bidder: dice.person(person, 1),
            price: dice.price(),
            at,
        }),
    }
}

/// A random fraction, whose digits are drawn in any base.
struct Dice(u64);

impl Dice {
    fn below(&mut self, n: u64) -> u64 {
        let product = u128::from(self.0) * u128::from(n);
        self.0 = product as u64;
        (product >> 64) as u64
    }

    fn index<T>(&mut self, choices: &[T]) -> usize {
        self.below(choices.len() as u64) as usize
    }

    fn person(&mut self, newest: u64, offset: u64) -> u64 {
        let active = ACTIVE_PEOPLE.min(newest + 1);
        let any = newest + 1 - active + self.below(active + LEAD);
        let hot = newest / HOT_EVERY * HOT_EVERY + offset;
        FIRST_ID + select_unpredictable(self.below(4) > 0, hot, any)
    }

    fn auction(&mut self, newest: u64) -> u64 {
        let open = OPEN_AUCTIONS.min(newest) + 1;
        let any = newest + 1 - open + self.below(open + LEAD);
        let hot = newest / HOT_EVERY * HOT_EVERY;
        FIRST_ID + select_unpredictable(self.below(2) > 0, hot, any)
    }

    fn price(&mut self) -> u64 {
        let least = DECADES[self.index(&DECADES)];
        least + self.below(9 * least)
    }
}

package peer;

/** An event of NEXMark, as examples/nexmark/market makes it. One object is reused for all. */
final class Event {
    enum Kind { PERSON, AUCTION, BID }

    static final long START = 1_436_918_400_000L;
    static final int PER_SECOND = 10_000;
    static final long GOLDEN = 0x9E3779B97F4A7C15L;

    private static final int ROUND = 50, AUCTIONS_PER_ROUND = 3, FIRST_ID = 1000;
    private static final int ACTIVE_PEOPLE = 1000, OPEN_AUCTIONS = 100, LEAD = 10, HOT_EVERY = 100;
    private static final int HOT_PERSON_ODDS = 4, HOT_AUCTION_ODDS = 2;
    private static final String[] NAMES = {"Ada", "Bruno", "Chen", "Dalia", "Emeka", "Freya", "Goran", "Hana"};
    private static final long[] DECADES = {100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000};

    Kind kind;
    /** The person, the seller or the bidder. */
    long person;
    long auction;
    /** An auction's reserve, or a bid's price. */
    long price;
    String name;

    private long dice;

    /** Becomes event n, without the fields that neither query reads. */
    void set(long n) {
        long newest = n / ROUND, place = n % ROUND, hot = newest / HOT_EVERY * HOT_EVERY;
        long latest = newest * AUCTIONS_PER_ROUND + Math.min(place, AUCTIONS_PER_ROUND) - 1;
        dice = mix(2 * n);
        if (place == 0) {
            kind = Kind.PERSON;
            person = FIRST_ID + newest;
            name = NAMES[(int) below(NAMES.length)];
        } else if (place <= AUCTIONS_PER_ROUND) {
            kind = Kind.AUCTION;
            auction = FIRST_ID + latest;
            person = favour(recent(newest + 1, ACTIVE_PEOPLE), hot, HOT_PERSON_ODDS);
            dice = mix(2 * n + 1);
            price = drawPrice() + drawPrice();
        } else {
            kind = Kind.BID;
            auction = favour(recent(latest + 1, OPEN_AUCTIONS + 1), latest / HOT_EVERY * HOT_EVERY, HOT_AUCTION_ODDS);
            person = favour(recent(newest + 1, ACTIVE_PEOPLE), hot + 1, HOT_PERSON_ODDS);
            price = drawPrice();
        }
    }

    static long mix(long x) {
        x += GOLDEN;
        x = (x ^ x >>> 30) * 0xBF58476D1CE4E5B9L;
        x = (x ^ x >>> 27) * 0x94D049BB133111EBL;
        return x ^ x >>> 31;
    }

    private long below(long n) {
        long digit = Math.multiplyHigh(dice, n) + (dice >> 63 & n); // The dice are unsigned.
        dice *= n;
        return digit;
    }

    private long recent(long count, long latest) {
        latest = Math.min(count, latest);
        return count - latest + below(latest + LEAD);
    }

    private long favour(long usual, long hot, long odds) {
        return FIRST_ID + (below(odds) > 0 ? hot : usual);
    }

    private long drawPrice() {
        long least = DECADES[(int) below(DECADES.length)];
        return least + below(9 * least);
    }
}

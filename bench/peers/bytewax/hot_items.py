"""NEXMark's query 5. Each second's bids are counted before they meet Bytewax's windows."""

from collections import Counter
from datetime import datetime, timedelta, timezone

import bytewax.operators as op
import bytewax.operators.windowing as windowing

from terms import GOLDEN, MASK, Shares, mix

EVENTS, PER_SECOND = 10_000_000, 10_000
START = datetime(2015, 7, 15, tzinfo=timezone.utc)
SIZE, SLIDE = timedelta(seconds=10), timedelta(seconds=5)
ROUND, AUCTIONS_PER_ROUND, FIRST_ID = 50, 3, 1000
OPEN_AUCTIONS, LEAD, HOT_EVERY = 100, 10, 100


def auctions_bid_on(second):
    """Gives each bid's auction, as examples/nexmark/market does. The query reads nothing else, so nothing else is made."""
    for first in range(second * PER_SECOND, (second + 1) * PER_SECOND, ROUND):
        count = (first // ROUND + 1) * AUCTIONS_PER_ROUND
        latest = min(count, OPEN_AUCTIONS + 1)
        hot, oldest = FIRST_ID + (count - 1) // HOT_EVERY * HOT_EVERY, FIRST_ID + count - latest
        for n in range(first + 1 + AUCTIONS_PER_ROUND, first + ROUND):
            dice = mix(2 * n) * (latest + LEAD)
            yield hot if dice >> 63 & 1 else oldest + (dice >> 64)


def count_locally(second):
    at = START + timedelta(seconds=second)
    return [(str(auction), (at, bids)) for auction, bids in Counter(auctions_bid_on(second)).items()]


def by_window(result):
    auction, (window, bids) = result
    return str(window), (bids, int(auction))


def gather(counts, count):
    counts.append(count)
    return counts


def leaders(result):
    window, counts = result
    end = int((START + int(window) * SLIDE + SIZE).timestamp()) * 1000
    most = max(counts)[0]
    return [mix((auction * GOLDEN + bids) * GOLDEN + end & MASK) for bids, auction in counts if bids == most]


def terms(flow, divisor):
    length = EVENTS // divisor // PER_SECOND
    seconds = op.input("seconds", flow, Shares(lambda index, workers: range(index, length, workers)))
    # Bytewax's watermark also moves with the wall clock. A long wait makes nothing late, however slow the run.
    # With no wall time for a window's end, it does not poll every key for windows that ended in 2015.
    clock = windowing.EventClock(lambda count: count[0], timedelta(days=1), to_system_utc=lambda _: None)
    counts = windowing.fold_window(
        "window", op.flat_map("count", seconds, count_locally), clock, windowing.SlidingWindower(SIZE, SLIDE, START),
        int, lambda total, count: total + count[1], int.__add__, ordered=False,
    )
    windows = op.fold_final("gather", op.map("rekey", counts.down, by_window), list, gather)
    return op.flat_map("term", windows, leaders)

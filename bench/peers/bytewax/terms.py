"""The checksums' arithmetic, and an input that the workloads share."""

from bytewax.inputs import DynamicSource, StatelessSourcePartition

MASK = 2**64 - 1
GOLDEN = 0x9E3779B97F4A7C15


def mix(x):
    """The splitmix64 finaliser, with its increment added first."""
    x = x + GOLDEN & MASK
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK
    x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK
    return x ^ x >> 31


def fnv(text):
    value = 0xCBF29CE484222325
    for byte in text.encode():
        value = (value ^ byte) * 0x100000001B3 & MASK
    return value


class Shares(DynamicSource):
    """Has each worker read the items of share(index, workers)."""

    def __init__(self, share):
        self.share = share

    def build(self, _step_id, worker_index, worker_count):
        return Share(self.share(worker_index, worker_count))


class Share(StatelessSourcePartition):
    def __init__(self, items):
        self.items = iter(items)

    def next_batch(self):
        return [next(self.items)]

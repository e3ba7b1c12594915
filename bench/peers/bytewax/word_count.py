"""wordcount. Each block of text is counted in C before its words meet Bytewax's operators."""

import operator
import os
from collections import Counter

import bytewax.operators as op

from terms import Shares, fnv, mix

BLOCK = 1 << 22


def blocks(path, index, workers):
    """Gives this worker's blocks, each with the lines that start in it."""
    with open(path, "rb") as file:
        for start in range(index * BLOCK, os.path.getsize(path), workers * BLOCK):
            file.seek(max(start - 1, 0))
            if start > 0:
                file.readline()
            text = file.read(max(start + BLOCK - file.tell(), 0))
            yield (text + file.readline() if text and not text.endswith(b"\n") else text).decode()


def terms(flow, _divisor, path):
    text = op.input("text", flow, Shares(lambda index, workers: blocks(path, index, workers)))
    partial = op.flat_map("count", text, lambda block: Counter(block.lower().split()).items())
    counts = op.reduce_final("add", partial, operator.add)
    return op.map("term", counts, lambda count: mix(fnv(count[0]) + count[1]))

"""wordcount and NEXMark's query 5 on Bytewax. bench/README.md defines them and the command line."""

import json
import multiprocessing
import os
import socket
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version

import bytewax.operators as op
from bytewax.dataflow import Dataflow
from bytewax.testing import TestingSink, cluster_main, run_main

import hot_items
import word_count
from terms import MASK

EXIT_UNSUPPORTED = 3
WORKLOADS = {"wordcount": word_count.terms, "nexmark-q5": hot_items.terms}


def work(name, divisor, files, addresses, index):
    """Runs one worker, and gives its part of the checksum and when it began."""
    os.dup2(2, 1)  # The report is the only output.
    time.sleep(0.05 * index)  # A worker that finds an earlier one not yet listening waits a whole second.
    start = time.perf_counter()
    flow, terms = Dataflow("peer"), []
    op.output("terms", WORKLOADS[name](flow, divisor, *files), TestingSink(terms))
    if len(addresses) == 1:
        run_main(flow)
    else:
        cluster_main(flow, addresses, index)
    return sum(terms), start


def free_addresses(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    addresses = [f"127.0.0.1:{each.getsockname()[1]}" for each in sockets]
    for each in sockets:
        each.close()
    return addresses


def main(workload, _variant, workers, *files):
    name, _, divisor = workload.partition("/")
    if name not in WORKLOADS:
        sys.exit(EXIT_UNSUPPORTED)
    addresses = free_addresses(int(workers))
    # A worker is a process, since threads would share the interpreter's lock.
    with ProcessPoolExecutor(len(addresses), multiprocessing.get_context("fork")) as pool:
        parts = [pool.submit(work, name, int(divisor or 1), files, addresses, i) for i in range(len(addresses))]
        sums, starts = zip(*(part.result() for part in parts))
        print(json.dumps({"checksum": sum(sums) & MASK, "seconds": time.perf_counter() - max(starts)}))


if __name__ == "__main__":
    if sys.argv[1:] == ["--version"]:
        print(f"Bytewax {version('bytewax')}, Python {sys.version.split()[0]}")
    else:
        main(*sys.argv[1:])

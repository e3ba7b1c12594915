"""Runs a dfgen program as the tasks of a Spark barrier stage, on Linux executors.

    spark-submit launch.py --processes 3 --tls /etc/hops ./hops ARGUMENTS...

If one process fails, Spark starts them all again, and they resume from their last checkpoint.
"""

import argparse
import ctypes
import os
import signal
import socket
import subprocess

from pyspark import BarrierTaskContext, SparkContext, SparkFiles

PR_SET_PDEATHSIG = 1


def launch(context, processes, program, arguments=(), tls=None):
    """Copies the program to the executors, and returns when it has finished there."""
    context.addFile(program)
    name = os.path.basename(program)
    stage = context.parallelize(range(processes), processes).barrier()
    tasks = stage.mapPartitions(lambda _: run_task([SparkFiles.get(name), *arguments], tls))
    # Spark retries a barrier stage only if a shuffle follows it.
    tasks.repartition(1).count()


def run_task(command, tls):
    task = BarrierTaskContext.get()
    index = task.partitionId()
    host = task.getTaskInfos()[index].address.rpartition(":")[0]
    # A socket that is bound but not listening keeps its port free for the program.
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("", 0))
        peers = task.allGather(f"{host}:{reserved.getsockname()[1]}")
        environment = dict(os.environ, DFGEN_PEERS=",".join(peers), DFGEN_INDEX=str(index))
        if tls:
            environment["DFGEN_TLS"] = tls
        subprocess.run(command, env=environment, preexec_fn=dying_with(os.getpid()), check=True)
    return []


def dying_with(parent):
    """Spark ends a task with SIGKILL, so only the kernel can pass that on to a child."""
    prctl = ctypes.CDLL(None, use_errno=True).prctl

    def arrange():
        if prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL)) != 0 or os.getppid() != parent:
            raise OSError(ctypes.get_errno(), "the program could not be tied to its task")

    return arrange


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--processes", type=int, required=True, help="how many; each needs a task slot at the same time")
    parser.add_argument("--tls", metavar="DIR", help="where each executor has tls.crt, tls.key and ca.crt")
    parser.add_argument("program", help="built for the executors")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if options.processes < 1:
        parser.error("--processes must be 1 or more")
    with SparkContext(appName=os.path.basename(options.program)) as context:
        launch(context, options.processes, options.program, options.arguments, options.tls)


if __name__ == "__main__":
    main()

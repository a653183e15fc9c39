"""One stopwatch for the benchmarks that print a line a step."""

import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import click
import psutil


@dataclass
class Taken:
    wall_s: float = 0
    cpu_s: float = 0


def _cpu_s() -> float:
    """Decoders are child processes, so their time counts too."""
    this = psutil.Process()
    running = sum(sum(each.cpu_times()[:4]) for each in this.children(recursive=True))
    return time.process_time() + sum(this.cpu_times()[2:4]) + running


@contextmanager
def timed(step: str) -> Iterator[Taken]:
    taken, used, began = Taken(), _cpu_s(), time.perf_counter()
    yield taken
    taken.wall_s, taken.cpu_s = time.perf_counter() - began, _cpu_s() - used
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    click.echo(f"{step:<48}{taken.cpu_s:8.3f} CPU s{taken.wall_s:8.3f} s{peak_mb:6} MB at most")

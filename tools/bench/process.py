"""The process as a whole: its start, its use of a second thread, and its peak memory."""

import argparse
import re
import statistics
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.bench.answers import difference
from tools.bench.commands import duckdb_command, graft_command, timed
from tools.bench.contest import TURNS, verdict
from tools.bench.engines import Answer, DuckDB, Engine, Graft, cpu_clock
from tools.bench.tpc.data import Suite

STARTS = 20  # in each round


def start_up(arguments: argparse.Namespace) -> Iterator[str]:
    commands = [
        graft_command(arguments, "SELECT 1", "--format", "csv"),
        duckdb_command(arguments, "SELECT 1"),
    ]
    runs = [[timed(arguments, one) for one in commands] for _ in range(STARTS * arguments.rounds)]
    yield from {f"SELECT 1: {fault}" for a, b in runs if (fault := difference(a.rows, b.rows))}
    ours, theirs = (1000 * statistics.median(run[i].seconds for run in runs) for i in (0, 1))
    print(f"\nSELECT 1 as a whole process, the median of {len(runs)}")
    print(f"Graft {ours:.1f} ms, DuckDB {theirs:.1f} ms")
    verdict("DuckDB / Graft", f"{theirs / ours:.2f}", "1", theirs >= ours)


@dataclass
class Session:
    """All that one process did, from caching the tables on."""

    answers: dict[str, list[Answer]]  # by turn
    cpu_seconds: float  # of the queries
    peak_bytes: int


def session(engine: Engine, tables: dict[str, Path], queries: list[str]) -> Session:
    with engine:
        for name, path in tables.items():
            engine.add_table(name, path, cached=True)
        clock = cpu_clock(engine.process.pid)
        start = time.clock_gettime(clock)
        answers = {turn: [engine.run(query) for query in queries] for turn in TURNS}
        cpu_seconds = time.clock_gettime(clock) - start
        status = Path(f"/proc/{engine.process.pid}/status").read_text()
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", status)
    return Session(answers, cpu_seconds, 1024 * int(kilobytes))


def print_speed_up(alone: list[Session], together: list[Session]) -> None:
    def medians(sessions: list[Session], turn: str) -> list[float]:
        by_query = zip(*(one.answers[turn] for one in sessions), strict=True)
        return [statistics.median(answer.seconds for answer in answers) for answers in by_query]

    for turn in TURNS:
        ratios = [a / b for a, b in zip(medians(alone, turn), medians(together, turn), strict=True)]
        mean = statistics.geometric_mean(ratios)
        figure = f"{mean:.2f} times as fast, and at least {min(ratios):.2f}"
        verdict(f"2 threads against 1, {turn}", figure, "1.8", mean >= 1.8)
    elapsed = sum(a.seconds for one in together for turn in one.answers.values() for a in turn)
    serial = 2 - sum(one.cpu_seconds for one in together) / elapsed
    verdict("Time with a thread idle", f"{serial:.1%}", "2%", serial < 0.02)


def threads_and_memory(arguments: argparse.Namespace) -> Iterator[str]:
    suite = Suite("tpch", arguments.cache)
    tables = suite.tables(arguments.scale)
    texts = suite.queries()
    numbers = [number for number in arguments.queries or texts if number in texts]
    queries = [texts[number] for number in numbers]
    one, two = (
        argparse.Namespace(**vars(arguments) | {"threads": threads, "cpu_time": False})
        for threads in (1, 2)
    )
    alone, together = [], []
    for _ in range(arguments.rounds):
        alone.append(session(Graft(one), tables, queries))
        together.append(session(Graft(two), tables, queries))
    duckdb = session(DuckDB(two), tables, queries)
    for ours in alone + together:
        for turn in TURNS:
            for number, a, b in zip(numbers, ours.answers[turn], duckdb.answers[turn], strict=True):
                if fault := difference(a.rows, b.rows):
                    yield f"TPC-H Q{number}: {fault}"

    print(f"\nTPC-H SF{arguments.scale:g}, cached")
    print_speed_up(alone, together)
    peak = max(ours.peak_bytes for ours in together)
    figure = f"{peak / 1e9:.2f} GB, and DuckDB's {duckdb.peak_bytes / 1e9:.2f} GB"
    verdict("Peak memory", figure, "no more", peak <= duckdb.peak_bytes)


PARTS = {"start": start_up, "tpch": threads_and_memory}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("process, which also takes --scale and --queries")
    group.add_argument("--measures", nargs="+", choices=PARTS, default=list(PARTS))


def run(name: str, arguments: argparse.Namespace) -> Iterator[str]:
    for part in arguments.measures:
        yield from PARTS[part](arguments)

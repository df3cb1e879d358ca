"""Plans and runs each generated query at three sizes, and prints how the time grows."""

import argparse
import statistics
from collections.abc import Iterator
from itertools import pairwise

from tools.bench.engines import Graft, QueryError
from tools.bench.planning.shapes import SETUP, SHAPES, Shape, is_answer

MOST_SECONDS = 1
MOST_GROWTH = 15


def seconds(arguments: argparse.Namespace, shape: Shape, size: int) -> float:
    """The statement alone, on its first run in a process that has its table."""
    query, expected = shape.make(size)
    times = []
    for _ in range(arguments.rounds):
        with Graft(arguments) as graft:
            for statement in [*SETUP, "SELECT count(*) FROM t WHERE a > 0"]:
                graft.run(statement)
            answer = graft.run(query)
        if not is_answer(answer.rows, expected):
            raise QueryError(f"the answer is {answer.rows}")
        times.append(answer.seconds)
    return statistics.median(times)


def run(arguments: argparse.Namespace) -> Iterator[str]:
    print(f"\nGenerated queries, planned and run: median ms of {arguments.rounds}, and its growth")
    print(f"{'shape':24}{'size':>8}{'a tenth':>10}{'the size':>10}{'ten times':>10}{'growth':>14}")
    for shape in SHAPES:
        if shape.name not in arguments.shapes and "all" not in arguments.shapes:
            continue
        try:
            sizes = (shape.size // 10, shape.size, shape.size * 10)
            times = [seconds(arguments, shape, size) for size in sizes]
        except QueryError as error:
            yield f"{shape.name}: {error!s:.300}"
            continue
        growth = [larger / smaller for smaller, larger in pairwise(times)]
        print(
            f"{shape.name:24}{shape.size:8}"
            + "".join(f"{1000 * time:10.1f}" for time in times)
            + "".join(f"{ratio:7.1f}" for ratio in growth)
            + ("  missed" if times[1] > MOST_SECONDS or max(growth) > MOST_GROWTH else ""),
            flush=True,
        )

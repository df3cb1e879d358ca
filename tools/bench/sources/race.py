"""Runs contestants in turn, and checks their answers."""

import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tools.bench.answers import difference
from tools.bench.engines import Answer, Engine


@dataclass
class Result:
    milliseconds: dict[str, float]  # each contestant's median
    faults: list[str]


def in_turn(engine: Engine, *statements: str) -> Answer:
    """The last one's rows, and the time of all."""
    answers = [engine.run(statement) for statement in statements]
    return Answer(answers[-1].rows, sum(answer.seconds for answer in answers))


def race(title: str, contestants: Mapping[str, Callable[[], Answer]], rounds: int) -> Result:
    """The first contestant's answers are compared with those of each other one."""
    runs = [{name: run() for name, run in contestants.items()} for _ in range(rounds)]
    first, *others = contestants
    faults = {
        f"{title}, {first}: {fault}"
        for answers in runs
        for other in others
        if (fault := difference(answers[first].rows, answers[other].rows, other))
    }
    medians = {
        name: 1000 * statistics.median(answers[name].seconds for answers in runs)
        for name in contestants
    }
    return Result(medians, sorted(faults))

"""Graft against one rival, case by case: the times, the ratios, and who answered wrongly."""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tools.bench.answers import difference, similar_cell
from tools.bench.engines import Answer, DuckDB, Peer, QueryError, Rows
from tools.bench.peers import PEERS

TURNS = ("first run", "run again")

Run = Callable[[], Answer]
Judge = Callable[[Rows, Rows], str | None]  # says how Graft's rows differ from the rival's


@dataclass(frozen=True)
class Target:
    """For the rival's time over Graft's, in first runs."""

    mean: float
    least: float = 0


def rivals(arguments: argparse.Namespace) -> list[Callable[[argparse.Namespace], Peer]]:
    return [DuckDB, *(PEERS[name] for name in arguments.peers)]


def verdict(title: str, figure: str, target: str, is_met: bool) -> None:
    print(f"{title}: {figure}; the target of {target} is {'met' if is_met else 'MISSED'}")


class Contest:
    def __init__(self, arguments: argparse.Namespace, title: str, rival: str = "") -> None:
        self.arguments = arguments
        self.title = title
        self.rival = rival
        self.version = ""
        self.times: dict[str, dict[str, list[tuple[float, float]]]] = {}
        self.refusals: dict[str, str] = {}
        self.faults: set[str] = set()

    def against(self, peer: Peer) -> None:
        self.rival, self.version = peer.name, peer.version()

    def judge(self, ours: Rows, theirs: Rows) -> str | None:
        return difference(ours, theirs, self.rival, similar_cell)

    def race(self, case: str, ours: Run, theirs: Run, judge: Judge | None = None) -> None:
        """Runs each of them twice, in turn."""
        for turn in TURNS:
            if case in self.refusals:
                return
            try:
                our_answer = ours()
            except QueryError as error:
                self.faults.add(f"{self.title}, {case}: {error}")
                return
            try:
                their_answer = theirs()
                fault = (judge or self.judge)(our_answer.rows, their_answer.rows)
            except QueryError as error:
                self.refusals[case] = str(error).partition("\n")[0]
                if self.rival == DuckDB.__name__:
                    self.faults.add(f"{self.title}, {case}: unchecked, as DuckDB failed")
                return
            if fault:
                self.faults.add(f"{self.title}, {case}: {fault}")
            turns = self.times.setdefault(case, defaultdict(list))
            turns[turn].append((our_answer.seconds, their_answer.seconds))

    def report(self, target: Target | None = None) -> Iterator[str]:
        """Prints the figures, and yields the faults."""
        unit = "ms of CPU" if self.arguments.cpu_time else "ms"
        print(
            f"\n{self.title}, {self.arguments.threads} threads,"
            f" {f'{self.rival} {self.version}'.strip()}:"
            f" median {unit} of {self.arguments.rounds}, and {self.rival} / Graft"
        )
        ratios = self.print_times() if self.times else {}
        for case, reason in self.refusals.items():
            print(f"{case} does not run on {reason[:160]}")
        if target and ratios:
            mean = statistics.geometric_mean(ratios.values())
            verdict("First runs", f"{mean:.2f}", f"{target.mean:.3g}", mean >= target.mean)
        if target and ratios and target.least:
            worst = min(ratios, key=ratios.__getitem__)
            least = ratios[worst]
            verdict("The worst", f"{least:.2f}, {worst}", f"{target.least}", least >= target.least)
        print(end="", flush=True)
        yield from sorted(self.faults)

    def print_times(self) -> dict[str, float]:
        """Returns the ratio of each case's first run."""
        width = max(map(len, [*self.times, "geomean"]))
        print(" " * width + "".join(f"{turn:>30}" for turn in TURNS))
        print(" " * width + f"{'Graft':>11}{self.rival:>11}{'ratio':>8}" * len(TURNS))
        ratios: dict[str, dict[str, float]] = defaultdict(dict)
        for case, turns in self.times.items():
            line = f"{case:{width}}"
            for turn, pairs in turns.items():
                ours, theirs = (1000 * statistics.median(side) for side in zip(*pairs, strict=True))
                ratios[turn][case] = theirs / ours
                line += f"{ours:11.2f}{theirs:11.2f}{ratios[turn][case]:8.2f}"
            print(line)
        if len(self.times) > 1:
            means = (statistics.geometric_mean(turn.values()) for turn in ratios.values())
            print(f"{'geomean':{width}}" + "".join(f"{mean:30.2f}" for mean in means))
        return ratios[TURNS[0]]

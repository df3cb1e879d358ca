"""Talks to the program that is built from this folder."""

import argparse
import json
from pathlib import Path

from tools.bench.engines import Answer, Engine, Graft, QueryError


class Native(Engine):
    def __init__(self, arguments: argparse.Namespace) -> None:
        program = arguments.graft.with_name("graft-bench-native")
        super().__init__([program, str(arguments.threads), "cpu" if arguments.cpu_time else "wall"])

    def job(self, name: str, argument: object = "") -> Answer:
        reply = json.loads(self.ask(json.dumps([name, str(argument)])))
        if "error" in reply:
            raise QueryError(f"Graft: {reply['error']}\n{argument}")
        return Answer(**reply)

    def run(self, statement: str) -> Answer:
        return self.job("sql", statement)

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        for statement in Graft.adding(name, path, cached):
            self.run(statement)

"""A relational filter keeps 90% of the messages, and then procedural code counts their words."""

import argparse
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tools.bench.contest import Contest, Target
from tools.bench.engines import Answer, Graft
from tools.bench.native.program import Native
from tools.bench.paper.data import rows_of, table_file
from tools.bench.peers import Spark

KEPT = "SELECT text FROM messages WHERE channel <> 3"

# Spark is faster with its own functions than with an RDD, above all from Python.
ON_SPARK = f"""SELECT count(*), sum(length(word) * n) FROM (
  SELECT word, count(*) AS n FROM (SELECT explode(split(text, ' ')) AS word FROM ({KEPT}))
  GROUP BY word)"""


def through_a_file(graft: Native, scratch: Path) -> Answer:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        target = Path(folder, "kept")
        write = graft.run(f"INSERT OVERWRITE DIRECTORY {Graft.quoted(target)} USING parquet {KEPT}")
        count = graft.job("count_words", f"SELECT text FROM parquet.`{target}`")
    return Answer(count.rows, write.seconds + count.seconds)


def run(arguments: argparse.Namespace) -> Iterator[str]:
    messages = table_file(arguments, "messages")
    title = f"The two-stage job, {rows_of(arguments, 'messages'):,} messages"
    contest = Contest(arguments, title, "two jobs")
    for _ in range(arguments.rounds):
        with Native(arguments) as one, Native(arguments) as two:
            for graft in (one, two):
                graft.add_table("messages", messages, cached=False)
            staged = partial(through_a_file, two, messages.parent)
            contest.race("one pipeline", partial(one.job, "count_words", KEPT), staged)
    yield from contest.report(Target(mean=2))

    if "spark" in arguments.peers:
        contest = Contest(arguments, title)
        for _ in range(arguments.rounds):
            with Native(arguments) as graft, Spark(arguments) as spark:
                contest.against(spark)
                for engine in (graft, spark):
                    engine.add_table("messages", messages, cached=False)
                ours = partial(graft.job, "count_words", KEPT)
                contest.race("one pipeline", ours, partial(spark.run, ON_SPARK))
        yield from contest.report(Target(mean=3))

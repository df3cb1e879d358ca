"""The AMPLab benchmark. It stores each result; here an outer aggregate reads every cell."""

import argparse
from collections.abc import Iterator
from functools import partial

from tools.bench.contest import Contest, Target, rivals
from tools.bench.engines import DuckDB
from tools.bench.native.program import Native
from tools.bench.paper.data import table_file

SCAN = """SELECT count(*), max(pageURL), sum(pageRank) FROM (
  SELECT pageURL, pageRank FROM rankings WHERE pageRank > {}) AS result"""

AGGREGATION = """SELECT count(*), max(prefix), max(revenue) FROM (
  SELECT substr(sourceIP, 1, {0}) AS prefix, sum(adRevenue) AS revenue
  FROM uservisits GROUP BY substr(sourceIP, 1, {0})) AS result"""

JOIN = """SELECT sourceIP, sum(adRevenue) AS revenue, avg(pageRank)
  FROM rankings JOIN uservisits ON pageURL = destURL
  WHERE visitDate BETWEEN DATE '1980-01-01' AND DATE '{}'
  GROUP BY sourceIP ORDER BY revenue DESC LIMIT 1"""

LINKS = """SELECT count(*), max(links), sum(links * length(url)) FROM (
  SELECT url, count(*) AS links FROM (SELECT {} AS url FROM documents) AS found
  GROUP BY url) AS result"""

QUERIES = {
    f"{number}{letter}": template.format(parameter)
    for number, template, parameters in [
        (1, SCAN, ["1000", "100", "10"]),
        (2, AGGREGATION, ["8", "10", "12"]),
        (3, JOIN, ["1980-04-01", "1983-01-01", "2010-01-01"]),
    ]
    for letter, parameter in zip("abc", parameters, strict=True)
}

# A UDF in Python would be no contest, so the peers get their own functions for the same work.
FIRST_LINK = "split_part(split_part(line, '<a href=', 2), '>', 1)"


def run(arguments: argparse.Namespace) -> Iterator[str]:
    tables = {name: table_file(arguments, name) for name in ("rankings", "uservisits", "documents")}
    for storage in arguments.storage:
        for rival in rivals(arguments):
            contest = Contest(arguments, f"AMPLab, {storage}")
            for _ in range(arguments.rounds):
                with Native(arguments) as graft, rival(arguments) as peer:
                    contest.against(peer)
                    for name, path in tables.items():
                        graft.add_table(name, path, cached=storage == "cached")
                        peer.add_table(name, path, cached=storage == "cached")
                    for name, text in QUERIES.items():
                        contest.race(name, partial(graft.run, text), partial(peer.run, text))
                    ours = partial(graft.run, LINKS.format("first_link(line)"))
                    contest.race("4", ours, partial(peer.run, LINKS.format(FIRST_LINK)))
            yield from contest.report(Target(mean=2) if rival is DuckDB else None)

"""The peers that run on request. Each takes SQL."""

import argparse
import subprocess
from collections.abc import Callable
from pathlib import Path

from tools.bench.engines import START_POLARS, Graft, Peer, Polars, QueryError, python_with
from tools.bench.environments import conda_environment

# Spark's tuning guide asks for two or three tasks for each core, and for most of the memory.
START_SPARK = """
import json, logging, os, sys, tempfile, time
logging.disable()  # an error is in the reply
os.environ["JAVA_HOME"] = os.path.join(sys.prefix, "lib/jvm")
os.environ["PYSPARK_PYTHON"] = sys.executable
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
from pyspark.sql import SparkSession
scratch = tempfile.TemporaryDirectory()
memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
spark = SparkSession.builder.config(map={
    "spark.master": f"local[{sys.argv[1]}]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": f"{memory // 3 >> 20}m",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": 3 * int(sys.argv[1]),
    "spark.sql.warehouse.dir": scratch.name,
}).getOrCreate()
def run(request):
    if isinstance(request, str):
        return spark.sql(request.replace('"', "`")).collect()
    exec(request["python"], globals())
    return globals().pop("rows", [])
def rows_of(table):
    return table
"""

START_POLARS_SQL = f"""{START_POLARS}
def run(request):
    if isinstance(request, str):
        return pl.SQLContext(tables).execute(request).collect(engine="streaming")
    return eval(request["python"])
"""

START_DATAFUSION = """
import json, os, sys, time
os.environ["TOKIO_WORKER_THREADS"] = sys.argv[1]
import datafusion
config = datafusion.SessionConfig().with_target_partitions(int(sys.argv[1]))
config = config.set("datafusion.sql_parser.default_null_ordering", "nulls_min")  # as in Spark
context = datafusion.SessionContext(config)
def run(text):
    return context.sql(text).collect()
def rows_of(batches):
    return [row for batch in batches for row in zip(*(column.to_pylist() for column in batch))]
"""

START_HYPER = """
import atexit, json, os, socket, sys, tempfile, time
if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("Hyper starts only in a network namespace with no route out.")
import tableauhyperapi as hyper
scratch = tempfile.TemporaryDirectory()
server = hyper.HyperProcess(hyper.Telemetry.DO_NOT_SEND_USAGE_DATA_TO_TABLEAU, parameters={
    "log_config": "",
    "hard_concurrent_query_thread_limit": sys.argv[1],
    "soft_concurrent_query_thread_limit": sys.argv[1],
})
atexit.register(server.close)
database = os.path.join(scratch.name, "tables.hyper")
connection = hyper.Connection(server.endpoint, database, hyper.CreateMode.CREATE)
atexit.register(connection.close)
run = connection.execute_list_query
def rows_of(table):
    return table
"""

WITHOUT_NETWORK = ["unshare", "--user", "--map-current-user", "--net"]


class Spark(Peer):
    def __init__(self, arguments: argparse.Namespace) -> None:
        packages = ["python=3.12", "pyspark=4", "openjdk=17"]
        root = conda_environment(arguments.cache / "spark", *packages)
        super().__init__(arguments, START_SPARK, root / "bin/python")

    def version(self) -> str:
        return super().version().split()[0]

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        for statement in Graft.adding(name, path, cached):
            self.run(statement)


class PolarsSql(Peer):
    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__(arguments, START_POLARS_SQL, python_with(arguments, "polars"))

    @property
    def name(self) -> str:
        return "Polars"

    def version(self) -> str:
        return str(self.run_python(Polars.VERSION).rows[0][0])

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        self.run_python(Polars.adding(name, path, cached))


class DataFusion(Peer):
    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__(arguments, START_DATAFUSION, python_with(arguments, "datafusion"))

    def version(self) -> str:
        return super().version().removeprefix("Apache DataFusion ").partition(",")[0]

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        file = f"{name}_file" if cached else name
        self.run(f"CREATE EXTERNAL TABLE {file} STORED AS PARQUET LOCATION {self.quoted(path)}")
        if cached:
            self.run(f"CREATE TABLE {name} AS SELECT * FROM {file}")


class Hyper(Peer):
    """Its server is a closed program, so it gets no network, even with its telemetry off."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        trial = subprocess.run([*WITHOUT_NETWORK, "true"], capture_output=True, text=True)
        if trial.returncode != 0:
            raise QueryError(f"Hyper runs only in a network namespace: {trial.stderr.strip()}")
        python = python_with(arguments, "tableauhyperapi")
        super().__init__(arguments, START_HYPER, *WITHOUT_NETWORK, python)

    def version(self) -> str:
        return super().version().rpartition(" ")[2]

    def add_table(self, name: str, path: Path, cached: bool) -> None:
        file = self.quoted(path)
        if cached:
            self.run(f"CREATE TABLE {name} AS SELECT * FROM external({file}, FORMAT => 'parquet')")
        else:
            self.run(
                f"CREATE TEMPORARY EXTERNAL TABLE {name} FOR {file} WITH (FORMAT => 'parquet')"
            )


PEERS: dict[str, Callable[[argparse.Namespace], Peer]] = {
    "spark": Spark,
    "polars": PolarsSql,
    "datafusion": DataFusion,
    "hyper": Hyper,
}

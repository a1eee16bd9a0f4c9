"""What real Spark, in local mode and with its defaults, makes of an expression."""

import re
import tempfile
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from .case_files import Answer
from .table import IDS, write_table

SELF = re.compile(r"\{\{\s*(_qualytics_self|self)\s*\}\}")
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.sql.session.timeZone": "UTC",
    # The rest only saves time.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.log.level": "OFF",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


class Oracle:
    """Calls the JVM's own session, which is several times quicker than Python's wrapper."""

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        folder = Path(self.folder.name)
        settings = SETTINGS | {"spark.sql.warehouse.dir": str(folder / "warehouse")}
        spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        self.session = spark._jsparkSession
        stored = spark.read.parquet(str(write_table(folder / "table.parquet")))._jdf
        # Rows in memory are evaluated on the spot, without a job.
        rows = self.session.createDataFrame(stored.collectAsList(), stored.schema())
        rows.createOrReplaceTempView("self_view")
        self.table = spark.table("self_view")

    def answer(self, expression):
        text = SELF.sub("self_view", expression)
        if text == expression:
            constant = self.attempt(text, is_constant=True)
            if "UNRESOLVED_COLUMN" not in constant.cause:
                return constant
        return self.attempt(text, is_constant=False)

    def attempt(self, text, is_constant):
        table = "VALUES (1) AS one(one_row)" if is_constant else "self_view"
        try:
            schema = self.session.sql(f"SELECT ({text}\n) FROM {table}").schema()
            kind = schema.apply(0).dataType().catalogString()
            if kind == "boolean" and not is_constant:
                return Answer(kind, self.truths(text), is_constant)
            return Answer(kind, self.strings(text, table, is_constant), is_constant)
        except (PySparkException, Py4JError) as failure:
            return Answer("error", (), is_constant, str(failure)[:300])

    def strings(self, text, table, is_constant):
        key = "one_row" if is_constant else "id"
        query = self.session.sql(f"SELECT {key}, hex(CAST(({text}\n) AS STRING)) FROM {table}")
        rows = re.findall(r"\[(\d+),(\w*)\]", query.collectAsList().toString())
        return tuple(
            None if value == "null" else bytes.fromhex(value).decode(errors="replace")
            for _, value in sorted(rows, key=lambda row: int(row[0]))
        )

    def kept(self, condition):
        rows = self.table.filter(condition).selectExpr("id")._jdf.collectAsList()
        return set(map(int, re.findall(r"\d+", rows.toString())))

    def truths(self, text):
        true, false = self.kept(text), self.kept(f"NOT ({text}\n)")
        return tuple("true" if row in true else "false" if row in false else None for row in IDS)

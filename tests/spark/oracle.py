"""What real Spark, in local mode and with its defaults, makes of an expression."""

import logging
import os
import re
import tempfile
from functools import cache
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from .case_files import Answer
from .cluster import QUICK_JAVA
from .table import IDS, write_table

SELF = re.compile(r"\{\{\s*(_qualytics_self|self)\s*\}\}")
SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    # The rest only saves time.
    "spark.driver.extraJavaOptions": QUICK_JAVA,
    "spark.log.level": "OFF",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}
INTERPRETED = {
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.codegen.wholeStage": "false",
}


class Oracle:
    """Calls the JVM's own session, which is several times quicker than Python's wrapper."""

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        folder = Path(self.folder.name)
        logging.disable(logging.ERROR)  # many cases are meant to fail
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        settings = SETTINGS | {"spark.sql.warehouse.dir": str(folder / "warehouse")}
        quick = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        self.sessions = {False: quick, True: quick.newSession()}
        path = str(write_table(folder / "table.parquet"))
        self.sessions[True].read.parquet(path).createOrReplaceTempView("self_view")

        for name, value in INTERPRETED.items():
            quick.conf.set(name, value)
        stored = quick.read.parquet(path)._jdf
        rows = quick._jsparkSession.createDataFrame(stored.collectAsList(), stored.schema())
        rows.createOrReplaceTempView("self_view")

    def answers(self, expressions, from_file=False):
        """Rows in memory are evaluated on the spot, as written. From a file, Spark optimises the
        expression and generates code, which is slow and can change whether it fails."""
        return [answer(self.sessions[from_file], expression) for expression in expressions]


@cache
def answer(spark, expression):
    text = SELF.sub("self_view", expression)
    if text == expression:
        constant = attempt(spark, text, is_constant=True)
        if "UNRESOLVED_COLUMN" not in constant.cause:
            return constant
    return attempt(spark, text, is_constant=False)


def attempt(spark, text, is_constant):
    table = "VALUES (1) AS one(one_row)" if is_constant else "self_view"
    try:
        schema = spark._jsparkSession.sql(f"SELECT ({text}\n) FROM {table}").schema()
        kind = schema.apply(0).dataType().catalogString()
        if kind == "boolean" and not is_constant:
            return Answer(kind, truths(spark, text), is_constant)
        key = "one_row" if is_constant else "id"
        return Answer(kind, strings(spark, key, text, table), is_constant)
    except (PySparkException, Py4JError) as failure:
        return Answer("error", (), is_constant, str(failure)[:300].partition("\n")[0])


def strings(spark, key, text, table):
    query = f"SELECT {key}, hex(CAST(({text}\n) AS STRING)) FROM {table}"
    rows = re.findall(
        r"\[(\d+),(\w*)\]", spark._jsparkSession.sql(query).collectAsList().toString()
    )
    return tuple(
        None if value == "null" else bytes.fromhex(value).decode(errors="replace")
        for _, value in sorted(rows, key=lambda row: int(row[0]))
    )


def kept(spark, condition):
    rows = spark.table("self_view").filter(condition).selectExpr("id")._jdf.collectAsList()
    return set(map(int, re.findall(r"\d+", rows.toString())))


def truths(spark, text):
    true, false = kept(spark, text), kept(spark, f"NOT ({text}\n)")
    return tuple("true" if row in true else "false" if row in false else None for row in IDS)

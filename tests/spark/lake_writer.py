"""Has Spark write and change tables with Delta's and Iceberg's own jars, and save what it reads.

Usage: python -m tests.spark.lake_writer FOLDER

FOLDER/tables/NAME is a table, and FOLDER/rows/NAME@VERSION.parquet has its rows at that version.
The last version is called `current`. This is a process of its own, as the jars change Spark.
"""

import sys
from pathlib import Path

import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from .cluster import SETTINGS

JARS = Path(__file__).parents[2] / ".deps/spark-jars"
ROWS = """SELECT CAST(id AS INT) AS id, CAST(NULL AS INT) AS never,
    element_at(array('a b', 'c/d=%', 'é', NULL), CAST(id % 4 + 1 AS INT)) AS part,
    CAST(id / 8 AS DECIMAL(7, 3)) AS amount, CAST(id / 4 AS FLOAT) AS ratio,
    date_add(DATE '2024-01-01', CAST(id % 2 AS INT)) AS day,
    timestamp_micros(id * 1000001) AS at, named_struct('x', CAST(id AS INT), 'y', 'y') AS pair,
    array(named_struct('z', id)) AS list, map('k', id) AS lookup FROM range({}, {}, 1, 1)"""


def start(folder):
    extensions = [
        "io.delta.sql.DeltaSparkSessionExtension",
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    ]
    settings = SETTINGS | {
        "spark.driver.extraClassPath": f"{JARS}/*",
        "spark.sql.extensions": ",".join(extensions),
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.cache-enabled": "false",
        "spark.sql.catalog.ice.warehouse": f"file:{folder}/tables",
        "spark.sql.warehouse.dir": f"{folder}/tables",
        "spark.sql.session.timeZone": "UTC",
        # With it, Iceberg 1.12 misses the equality deletes on a column that was widened.
        "spark.sql.iceberg.executor-cache.enabled": "false",
        # The rest only saves time.
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()


class Table:
    def __init__(self, spark, folder, name):
        self.spark, self.folder, self.name = spark, folder, name
        self.sql_name = name if name.startswith("delta") else f"ice.{name}"

    def run(self, *statements):
        for statement in statements:
            self.spark.sql(statement.replace("$t", self.sql_name)).collect()

    def save(self, version="current", branch=""):
        rows = self.spark.table(self.sql_name + branch).toArrow()
        pq.write_table(rows, self.folder / "rows" / f"{self.name}@{version}.parquet")


def change_delta(table, mapping, checkpoints):
    table.run(
        f"""CREATE TABLE $t USING delta PARTITIONED BY (part, day) TBLPROPERTIES (
            delta.enableDeletionVectors = true, delta.enableTypeWidening = true,
            delta.columnMapping.mode = '{mapping}', delta.checkpointPolicy = '{checkpoints}',
            delta.checkpointInterval = 2) AS {ROWS.format(0, 400)}""",
        "DELETE FROM $t WHERE id % 3 = 0",
    )
    table.save(1)
    table.run(
        "ALTER TABLE $t ALTER COLUMN id TYPE BIGINT",
        "ALTER TABLE $t RENAME COLUMN part TO region",
        "ALTER TABLE $t ADD COLUMNS (part STRING, pair.w INT)",
        "UPDATE $t SET id = id + 5000000000, part = 'new' WHERE id % 5 = 1",
    )
    table.save()


class Writers:
    """Iceberg's own writer of equality deletes, which Spark's SQL never calls."""

    def __init__(self, table):
        self.table = table
        self.java = table.spark._jvm
        self.iceberg = self.java.org.apache.iceberg
        self.count = 0

    def load(self):
        return self.iceberg.spark.Spark3Util.loadIcebergTable(
            self.table.spark._jsparkSession, self.table.sql_name
        )

    def record(self, schema, values):
        record = self.iceberg.data.GenericRecord.create(schema)
        for name, value in values.items():
            is_struct = isinstance(value, dict)
            inner = self.record(schema.findType(name), value) if is_struct else value
            record.setField(name, inner)
        return record

    def delete(self, names, rows, spec=0, partition=None):
        table = self.load()
        schema = table.schema().select(names)
        spec = table.specs().get(spec)
        ids = self.table.spark.sparkContext._gateway.new_array(self.java.int, len(names))
        ids[:] = [schema.findField(name).fieldId() for name in names]
        builder = self.iceberg.data.GenericFileWriterFactory.Builder(table)
        factory = builder.equalityFieldIds(ids).equalityDeleteRowSchema(schema).build()
        self.count += 1
        file = table.io().newOutputFile(f"{table.location()}/data/deletes-{self.count}.parquet")
        writer = factory.newEqualityDeleteWriter(
            self.iceberg.encryption.EncryptedFiles.plainAsEncryptedOutput(file),
            spec,
            partition and self.record(spec.partitionType(), partition),
        )
        for row in rows:
            writer.write(self.record(schema, row))
        writer.close()
        table.newRowDelta().addDeletes(writer.toDeleteFile()).commit()


def change_iceberg(table):
    """It goes through all three format versions."""
    modes = ", ".join(f"'write.{verb}.mode' = 'merge-on-read'" for verb in ("delete", "update"))
    writers = Writers(table)
    table.run(
        f"""CREATE TABLE $t USING iceberg TBLPROPERTIES ('format-version' = 1)
            AS {ROWS.format(0, 200)}""",
        "ALTER TABLE $t ADD PARTITION FIELD part",
        f"INSERT INTO $t {ROWS.format(150, 400)}",
        "ALTER TABLE $t CREATE TAG one",
    )
    table.save("one")
    table.run(
        f"ALTER TABLE $t SET TBLPROPERTIES ('format-version' = 2, {modes})",
        "DELETE FROM $t WHERE id % 7 = 0",
    )
    writers.delete(["id"], [{"id": number} for number in range(0, 400, 3)])
    writers.delete(["id"], [{"id": 160}, {"id": 161}, {"id": 164}], 1, {"part": "a b"})
    writers.delete(["part", "pair.x"], [{"part": None, "pair": {"x": x}} for x in (11, 13, 199)])
    table.run(
        "ALTER TABLE $t ADD PARTITION FIELD bucket(2, id)",
        f"INSERT INTO $t {ROWS.format(0, 20)}",
        "ALTER TABLE $t CREATE TAG two",
        "ALTER TABLE $t CREATE BRANCH side",
    )
    table.save("two")
    table.run(
        "ALTER TABLE $t SET TBLPROPERTIES ('format-version' = 3)",
        "ALTER TABLE $t ALTER COLUMN id TYPE BIGINT",
        "ALTER TABLE $t ALTER COLUMN ratio TYPE DOUBLE",
        "ALTER TABLE $t ALTER COLUMN amount TYPE DECIMAL(30, 3)",
        "ALTER TABLE $t RENAME COLUMN part TO region",
        "ALTER TABLE $t DROP COLUMN lookup",
        "ALTER TABLE $t ADD COLUMNS (lookup STRING, list.element.w INT)",
    )
    types, literal = writers.iceberg.types.Types, writers.iceberg.expressions.Literal.of
    update = writers.load().updateSchema()
    update.addColumn(None, "source", types.StringType.get(), None, literal("old"))
    update.addColumn("pair", "level", types.IntegerType.get(), None, literal(7)).commit()
    table.run("UPDATE $t SET id = id + 5000000000, source = NULL WHERE id % 5 = 1")
    table.save("side", ".branch_side")
    table.save()


def main():
    folder = Path(sys.argv[1]).resolve()
    (folder / "rows").mkdir(parents=True)
    spark = start(folder)
    change_iceberg(Table(spark, folder, "iceberg"))
    change_delta(Table(spark, folder, "delta_by_id"), "id", "v2")


if __name__ == "__main__":
    main()

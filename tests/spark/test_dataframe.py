"""The Python package checks a DataFrame on its own session, and leaves the session as it was."""

import importlib

import pyarrow as pa
import pytest

pytestmark = pytest.mark.spark

ZONE = "spark.sql.session.timeZone"


@pytest.fixture(params=["classic", "connect"])
def session(request):
    if request.param == "connect":
        from pyspark.sql.connect.session import SparkSession

        made = SparkSession(request.getfixturevalue("connect_url"))
        yield made
        made.stop()
    else:
        from .oracle import Oracle

        yield Oracle().sessions[True]  # its JVM serves the other tests too


@pytest.fixture
def package(keyproof, monkeypatch):
    monkeypatch.syspath_prepend(keyproof.binary.parent / "python")
    return importlib.import_module("keyproof")


def test_a_dataframe_stays_on_its_session(session, package):
    frame = session.sql("SELECT id % 9 AS id, timestamp_seconds(id) AS at FROM range(0, 10, 1, 1)")
    session.conf.set(ZONE, "Asia/Tokyo")
    views = session.sql("SHOW VIEWS").collect()
    frame.cache()

    (result,) = package.check(frame, unique="id", filter="hour(at) = 0").checks

    assert (result.records, result.anomalous_records) == (10, 2)
    assert frame.storageLevel.useMemory
    assert session.conf.get(ZONE) == "Asia/Tokyo"
    assert session.sql("SHOW VIEWS").collect() == views


def test_a_dataframe_keeps_the_values_that_its_session_reads(session, package, write, tmp_path):
    """Read as UTC, the times fall on two days in Tokyo. Only the old parser reads the dates."""
    path = write("a.csv", "2020-01-01 10:00:00,1/2/2020 x\n2020-01-01 20:00:00,1/2/2020 y\n")
    settings = {ZONE: "Asia/Tokyo", "spark.sql.legacy.timeParserPolicy": "LEGACY"}
    before = {name: session.conf.get(name) for name in settings}
    try:
        for name, value in settings.items():
            session.conf.set(name, value)
        read = session.read.csv(str(path), "at timestamp, due date", dateFormat="d/M/yyyy")
        frame = read.selectExpr("at", "to_date(at) AS day", "due")
        failed = tmp_path / "failed.jsonl"
        report = package.check(frame, unique="day", not_null="due", failed_rows=failed)
    finally:
        for name, value in before.items():
            session.conf.set(name, value)

    assert [check.anomalous_records for check in report.checks] == [2, 0]
    assert "2020-01-01 01:00:00+00" in report.render("text")
    assert any("T01:00:00.000000Z" in part.read_text() for part in failed.glob("part-*"))


@pytest.mark.parametrize("session", ["classic"], indirect=True)
@pytest.mark.parametrize(
    ("zone", "kind"), [("America/Los_Angeles", "INT96"), ("Europe/Paris", "TIMESTAMP_MILLIS")]
)
def test_files_in_both_calendars_have_the_same_values(session, keyproof, tmp_path, zone, kind):
    """Spark writes each date and time once in each calendar, so each must be there twice."""
    moments = """SELECT day, timestamp(day) + make_dt_interval(0, 7, 5, 0.25) AS at FROM (
        SELECT date_add(DATE '0001-01-01', int(id * 719)) AS day FROM range(0, 1000, 1, 1))
        WHERE day NOT BETWEEN '1582-10-05' AND '1582-10-14'"""
    writer = session.newSession()
    writer.conf.set(ZONE, zone)
    writer.conf.set("spark.sql.parquet.outputTimestampType", kind)
    for mode in ("LEGACY", "CORRECTED"):
        for values in ("datetime", "int96"):
            writer.conf.set(f"spark.sql.parquet.{values}RebaseModeInWrite", mode)
        writer.sql(moments).write.parquet(str(tmp_path / "both" / mode))
    results = keyproof.check("both", "--unique=day", "--unique=at").checks
    assert [(own["records"], own["anomalous_records"]) for own in results] == [(2000, 2000)] * 2


def test_a_session_checks_files_and_its_tables(session, package, write):
    path = write("a.csv", "id,at\n1,2020-01-01 23:00:00\n1,2020-01-01 23:30:00\n1,2020-01-02\n")
    session.range(0, 10, 1, 1).selectExpr("id % 9 AS id").createOrReplaceTempView("nine")
    session.conf.set(ZONE, "Asia/Tokyo")
    views = session.sql("SHOW VIEWS").collect()

    report = package.check(path, unique="id", filter="hour(at) = 23", spark=session)
    found = package.duplicates(key="id", read={"table": "nine"}, spark=session)

    assert (report.checks[0].records, report.checks[0].anomalous_records) == (2, 2)
    assert report.checks[0].groups[0].rows[0].line is None
    assert [(group.key, group.count) for group in found] == [(["0"], 2)]
    assert session.conf.get(ZONE) == "Asia/Tokyo"
    assert session.sql("SHOW VIEWS").collect() == views


def test_dataframes_are_history_and_targets(session, package):
    batch, old = session.range(3, 8, 1, 1), session.range(0, 5, 1, 1)
    views = session.sql("SHOW VIEWS").collect()
    report = package.check(batch, unique="id", against=old, references={"id": old}, examples=0)
    assert [check.anomalous_records for check in report.checks] == [2, 3]
    assert session.sql("SHOW VIEWS").collect() == views


@pytest.mark.parametrize("session", ["classic"], indirect=True)
def test_arrow_data_does_not_meet_a_dataframe(session, package):
    views = session.sql("SHOW VIEWS").collect()
    with pytest.raises(package.Error, match="createDataFrame"):
        package.check(pa.table({"id": [1]}), unique="id", against=session.range(3))
    assert session.sql("SHOW VIEWS").collect() == views


@pytest.mark.parametrize("session", ["classic"], indirect=True)
def test_a_dataframe_may_be_of_another_session(session, package):
    """As within foreachBatch."""
    frame = session.newSession().range(0, 10, 1, 1).selectExpr("id % 9 AS id")
    views = session.sql("SHOW VIEWS IN global_temp").collect()
    assert package.check(frame, unique="id", spark=session).checks[0].anomalous_records == 2
    assert session.sql("SHOW VIEWS IN global_temp").collect() == views

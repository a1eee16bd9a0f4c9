"""Real Spark on loopback: a standalone cluster with two workers, and a Spark Connect server.

Each is started once for a test run, and sets the environment in which the command finds Spark:

def test_on_the_cluster(keyproof, master_url):
    run = keyproof.check("a.csv", "--unique", "id", "--master", master_url)

A run on `master_url` starts three JVMs. One on `connect_url` starts none.
"""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

HOST = "127.0.0.1"
# With the first compiler alone, Java shrinks its code cache to less than Spark needs.
QUICK_JAVA = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC "
    "-XX:MetaspaceSize=256m -XX:-UsePerfData -Xverify:none"
)
SETTINGS = {
    "spark.driver.host": HOST,
    "spark.driver.bindAddress": HOST,
    "spark.connect.grpc.binding.address": HOST,
    "spark.ui.enabled": "false",
    "spark.sql.catalogImplementation": "in-memory",
    # The rest only saves time.
    "spark.driver.extraJavaOptions": QUICK_JAVA,
    "spark.executor.extraJavaOptions": QUICK_JAVA,
    "spark.executor.memory": "600m",
    "spark.locality.wait": "0",
    "spark.log.level": "ERROR",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.shuffle.partitions": "2",
}


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def wait_until(is_ready, describe=lambda: "timed out"):
    deadline = time.monotonic() + 240
    while not is_ready():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.1)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Daemon:
    def __init__(self, log, *arguments):
        self.log = log
        script = Path(find_spec("pyspark").origin).parent / "bin/spark-class"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [script, *map(str, arguments)],
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def wait_until(self, is_ready):
        wait_until(lambda: self.process.poll() is not None or is_ready(), self.log.read_text)
        assert self.process.poll() is None, self.log.read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def environment(folder):
    """Also writes the settings to which it points."""
    settings = SETTINGS | {"spark.sql.warehouse.dir": folder / "warehouse"}
    (folder / "spark-defaults.conf").write_text("".join(f"{n} {v}\n" for n, v in settings.items()))
    return {
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_CONF_DIR": str(folder),
        "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JAVA} -Dspark.master.rest.enabled=false",
        "SPARK_LOCAL_DIRS": str(folder),
        "SPARK_LOCAL_IP": HOST,
    }


@contextmanager
def standalone_cluster(folder):
    port = free_port()
    url = f"spark://{HOST}:{port}"
    place = ["--host", HOST, "--webui-port", 0]
    with ExitStack() as stack:
        program = "org.apache.spark.deploy.master.Master"
        master = stack.enter_context(Daemon(folder / "master.log", program, *place, "--port", port))
        master.wait_until(lambda: is_listening(port))
        for name in ("worker-1", "worker-2"):
            program = "org.apache.spark.deploy.worker.Worker"
            size = ["--cores", 1, "--memory", "1g", "--work-dir", folder / name]
            stack.enter_context(Daemon(folder / f"{name}.log", program, *place, *size, url))
        master.wait_until(lambda: master.log.read_text().count("Registering worker") >= 2)
        yield url


@contextmanager
def connect_server(folder):
    port = free_port()
    with Daemon(
        folder / "connect.log",
        "org.apache.spark.deploy.SparkSubmit",
        *["--master", "local[2]", "--conf", f"spark.connect.grpc.binding.port={port}"],
        *["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"],
    ) as server:
        server.wait_until(lambda: is_listening(port))
        yield f"sc://{HOST}:{port}"


@pytest.fixture(scope="session")
def spark_folder(tmp_path_factory):
    """Holds the settings, the logs and the workers' folders."""
    folder = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment(folder).items():
            patch.setenv(name, value)
        yield folder


@pytest.fixture(scope="session")
def master_url(spark_folder):
    with standalone_cluster(spark_folder) as url:
        yield url


@pytest.fixture(scope="session")
def connect_url(spark_folder):
    with connect_server(spark_folder) as url:
        yield url

"""`python -m tests.spark.warm` keeps one Spark running for `record` and `compare` to ask."""

from multiprocessing.connection import Client, Listener
from pathlib import Path

SOCKET = (Path(__file__).parents[2] / ".deps").resolve() / "spark.socket"


def ask(expressions, from_file=False):
    """As Oracle.answers, in small lots so that several askers take turns."""
    answers = []
    for start in range(0, len(expressions), 50):
        with Client(str(SOCKET)) as spark:
            spark.send((expressions[start : start + 50], from_file))
            answers += spark.recv()
    return answers


def serve():
    from .oracle import Oracle

    oracle = Oracle()
    SOCKET.unlink(missing_ok=True)
    with Listener(str(SOCKET), backlog=64) as listener:
        print("Spark is ready", flush=True)
        while True:
            try:
                with listener.accept() as client:
                    client.send(oracle.answers(*client.recv()))
            except (EOFError, ConnectionError):
                print("A client left early", flush=True)


if __name__ == "__main__":
    serve()

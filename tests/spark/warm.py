"""`python -m tests.spark.warm` keeps one Spark running for `record` and `compare` to ask."""

from functools import cache
from multiprocessing.connection import Client, Listener
from pathlib import Path

SOCKET = (Path(__file__).parents[2] / ".deps").resolve() / "spark.socket"


def ask(expressions):
    with Client(str(SOCKET)) as spark:
        spark.send(expressions)
        return spark.recv()


def serve():
    from .oracle import Oracle

    answer = cache(Oracle().answer)
    SOCKET.unlink(missing_ok=True)
    with Listener(str(SOCKET), backlog=64) as listener:
        print("Spark is ready", flush=True)
        while True:
            try:
                with listener.accept() as client:
                    client.send([answer(expression) for expression in client.recv()])
            except (EOFError, ConnectionError):
                print("A client left early", flush=True)


if __name__ == "__main__":
    serve()

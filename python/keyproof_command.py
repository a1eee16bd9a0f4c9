"""The `keyproof` command of a pip installation: it becomes the program inside the package.

It is outside the package so that it starts without loading the library.
"""

import os
import signal
import sys
from importlib.machinery import PathFinder


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "keyproof", "native", "keyproof")
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # So that a pyspark beside keyproof is found even when the environment is not activated.
    if PathFinder.find_spec("pyspark") is not None:
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    os.execv(program, ["keyproof", *sys.argv[1:]])

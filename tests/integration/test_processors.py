"""The same binary picks other vector code on older processors, and must give the same reports."""

import gzip
import json
import platform
import random
import subprocess
import uuid

import pyarrow as pa
import pyarrow.csv
import pytest

pytestmark = [
    pytest.mark.integration,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="Arm has one form"),
]

ROWS = 70_000
KEYS = ["id", "token", "sorted", "dense", "state", "dense,line", "id,line,sorted", "state,token"]
FILTER = "amount < 166.67 AND state IN ('open', 'paid') OR line BETWEEN 2 AND 3"


@pytest.fixture
def files(write, write_parquet):
    rng = random.Random(1)
    rows = [
        {
            "id": None if n % 11 == 0 else rng.getrandbits(63),
            "token": str(uuid.UUID(int=rng.getrandbits(128))),
            "sorted": n * 7 + rng.randrange(7),
            "dense": n * 7919 % ROWS,
            "line": rng.randrange(7),
            "state": rng.choice(["open", "paid", "void", None]),
            "amount": rng.randrange(50_000) / 100,
        }
        for n in range(ROWS)
    ]
    rows += rng.sample(rows, 100)
    table = pa.Table.from_pylist(rows)
    write_parquet("t.parquet", table, row_group_size=30_000, use_dictionary=["state", "line"])
    text = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, text)
    write("t.csv.gz", gzip.compress(text.getvalue().to_pybytes(), 1))
    write("t.jsonl", "\n".join(map(json.dumps, rows[-10_000:])))
    return ["t.parquet", "t.csv.gz", "t.jsonl"]


def test_avx2_and_portable_code_give_this_processors_reports(keyproof, files):
    checks = [f"--unique={key}" for key in KEYS] + ["--distinct-count=token>5"]
    for name in files:
        for flags in (checks, ["--unique=token", "--filter", FILTER]):
            native = keyproof.check(name, *flags)
            assert native.status == 1, native.stderr
            for processor in ("Haswell", "qemu64"):
                command = [keyproof.binary, "check", name, *flags, "--format=json"]
                emulated = subprocess.run(
                    ["qemu-x86_64", "-cpu", processor, *command],
                    cwd=keyproof.folder,
                    capture_output=True,
                    text=True,
                )
                assert (emulated.returncode, emulated.stdout) == (1, native.stdout), processor

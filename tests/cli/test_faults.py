"""Full disks, signals, closed pipes and files that are cut or that change."""

import os
import resource
import signal
import subprocess

import pytest
from servers import open_files

PAIRS = "id,note\n" + "".join(f"{row // 2},row {row}\n" for row in range(100_000))


def start(keyproof, *arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([keyproof.binary, *arguments], cwd=keyproof.folder, **pipes, **options)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("room", [0, 1000])
@pytest.mark.parametrize(
    ("flag", "name"),
    [
        ("--output", "out.txt"),
        *(("--failed-rows", f"out.{x}") for x in ["csv", "jsonl", "parquet"]),
    ],
)
def test_full_disk_leaves_the_old_output(keyproof, write, tmp_path, flag, name, room):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    write("t.csv", PAIRS)
    old = write(name, "old")
    with start(
        keyproof, "check", "t.csv", "--unique=id", flag, name, preexec_fn=limit_files
    ) as run:
        assert name in "".join(run.communicate())
    assert (run.returncode, old.read_text(), names(tmp_path)) == (2, "old", [name, "t.csv"])


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("room", [1000, len(PAIRS) - 1])
def test_full_disk_fails_the_copy_of_a_stream(keyproof, threads, room):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    options = ["--input-format=csv", "--unique=note", "--temp-dir=.", f"--threads={threads}"]
    with start(
        keyproof, "check", "-", *options, stdin=subprocess.PIPE, preexec_fn=limit_files
    ) as run:
        assert "can't copy standard input" in "".join(run.communicate(PAIRS))
    assert run.returncode == 2


def has_draft_open(process, folder):
    """The draft is the one file that it has open there with no name and no trace of one."""
    links = open_files(process)
    return any(link.startswith(f"{folder}/#") or link.endswith(".part") for link in links)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_signal_leaves_the_old_output_and_no_temporary_file(keyproof, write, tmp_path, stop):
    write("t.csv", PAIRS + PAIRS.partition("\n")[2] * 9)
    old = write("out.csv", "old")
    options = ["--memory-limit=1MB", "--temp-dir=.", "--failed-rows=out.csv"]
    with start(keyproof, "check", "t.csv", "--unique=id", *options) as run:
        while run.poll() is None and not has_draft_open(run, tmp_path):
            pass
        run.send_signal(stop)
        assert (run.wait(), run.stdout.read()) == (-stop, "")
    assert (old.read_text(), names(tmp_path)) == ("old", ["out.csv", "t.csv"])


@pytest.mark.parametrize("handling", [signal.SIG_DFL, signal.SIG_IGN])
def test_closed_pipe_is_never_a_verdict(keyproof, write, handling):
    def set_handling():
        signal.signal(signal.SIGPIPE, handling)

    write("t.csv", PAIRS)
    with start(keyproof, "duplicates", "t.csv", "--key=id", preexec_fn=set_handling) as run:
        run.stdout.close()
        assert run.wait() == (2 if handling == signal.SIG_IGN else -signal.SIGPIPE)


def test_parquet_that_is_cut_gets_no_verdict(keyproof, write, write_parquet):
    whole = write_parquet("t.parquet", {"id": range(5000)}, row_group_size=1000).read_bytes()
    cuts = [whole[:size] for size in (0, 4, 100, len(whole) // 2, len(whole) - 1)]
    for content in [*cuts, whole[:3000] + whole[9000:]]:
        write("t.parquet", content)
        run = keyproof.check("t.parquet", "--unique=id")
        assert (run.status, run.only["result"]) == (2, "error")
        assert "t.parquet" in run.stderr


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_file_that_changes_after_it_was_opened(keyproof, write, tmp_path, kind):
    """The second file is a pipe, which holds the run up."""
    row = {"csv": "id\n{}\n", "jsonl": '{{"id": {}}}\n'}[kind]
    write(f"a.{kind}", row.format(1))
    os.mkfifo(tmp_path / f"b.{kind}")
    with start(keyproof, "check", f"a.{kind}", f"b.{kind}", "--unique=id") as run:
        with (tmp_path / f"b.{kind}").open("w") as pipe:
            write(f"a.{kind}", row.format(22))
            pipe.write(row.format(3))
        assert "changed while it was being checked" in "".join(run.communicate())
    assert run.returncode == 2


@pytest.mark.parametrize("flag", ["--output", "--failed-rows"])
def test_output_never_replaces_data_found_in_a_folder(keyproof, write, flag):
    data = write("t/a.csv", "id\n1\n")
    assert keyproof.check("t", "--unique=id", flag, "t/a.csv").status == 2
    assert data.read_text() == "id\n1\n"


def test_row_past_the_limit_is_refused(keyproof, write):
    write("t.csv", "id,note\n1,a\n2," + "x" * 9_000_000)
    assert keyproof.check("t.csv", "--unique=id").status == 0
    run = keyproof.check("t.csv", "--unique=id", "--memory-limit=1MB")
    assert "line 3: the row is longer than the limit" in run.stderr

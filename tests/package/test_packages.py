"""The packages in dist/, a git URL and `make install`, each used outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile

import pytest
from conftest import ROOT

BUILD = ROOT / os.environ.get("KEYPROOF_BUILD", "build")
ORDERS = ROOT / "examples/orders.csv"


def run(*command, status=0, cwd="/", **environment):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def libraries_of(program):
    listing = run("ldd", program)
    assert "not found" not in listing
    return {name: os.path.realpath(path) for name, path in re.findall(r"(\S+) => (\S+)", listing)}


def assert_command_works(command):
    report = run(command, "check", ORDERS, "--unique=order_id,line_number", status=1)
    assert "34 records, 4 in 2 duplicate groups" in report
    # Each of these loads a library on demand.
    subquery = "--filter=order_id IN (SELECT max(order_id) FROM {{self}})"
    run(command, "check", ORDERS, "--unique=order_id,line_number", subquery)
    with tempfile.TemporaryDirectory() as empty:
        url = f"postgresql:///shop?host={empty}"
        assert "can't connect" in run(command, "check", url, "--table=t", "--unique=id", status=2)
        state = f"--state={empty}/state.db"
        assert "data root" in run(command, "serve", state, f"--data-root={empty}/none", status=2)


def pip_install(folder, requirement):
    """Installs in a new environment, runs a check both ways, and gives the package's folder."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    python = folder / "bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", requirement)
    assert_command_works(folder / "bin/keyproof")
    code = "import sys, keyproof; print(keyproof.check(sys.argv[1], unique='order_id,line_number'))"
    assert "4 in 2 duplicate groups" in run(python, "-I", "-c", code, ORDERS)
    (package,) = folder.glob("lib/*/site-packages/keyproof")
    assert (package / "py.typed").exists()
    assert (folder / "share/man/man1/keyproof.1").exists()
    return package


def test_git_url_installs_with_duckdb_inside(tmp_path):
    # A commit of the files as they are now, whatever has been committed.
    git = ("git", f"--git-dir={tmp_path}/keyproof.git", "-c", "user.name=a", "-c", "user.email=a")
    run(*git, "init", "--bare")
    run(*git, f"--work-tree={ROOT}", "add", "--all")
    run(*git, f"--work-tree={ROOT}", "commit", "--message=Snapshot")
    package = pip_install(tmp_path / "venv", f"git+file://{tmp_path}/keyproof.git")
    duckdb = libraries_of(package / "native/keyproof-duckdb.so")["libduckdb.so"]
    assert duckdb == str(package / "native/libduckdb.so")


def test_wheel_carries_its_libraries_and_their_notices(tmp_path):
    (wheel,) = ROOT.glob("dist/*-py3-none-manylinux*.whl")
    package = pip_install(tmp_path, wheel)
    everywhere = {
        "libc",
        "libm",
        "libdl",
        "libpthread",
        "libresolv",
        "libgcc_s",
        "libstdc++",
        "libz",
    }
    for program in (package / "native").iterdir():
        libraries = libraries_of(program)
        outside = [name for name, path in libraries.items() if not path.startswith(str(tmp_path))]
        assert {name.partition(".")[0] for name in outside} <= everywhere
    with zipfile.ZipFile(wheel) as archive:
        notices = " ".join(name for name in archive.namelist() if "/licenses/" in name)
    for library in ("duckdb", "jansson", "curl", "expat", "icu", "xxhash", "LGPL-2.1"):
        assert library in notices


def test_deb_runs_and_names_its_dependencies(tmp_path):
    (deb,) = ROOT.glob("dist/*.deb")
    run("dpkg-deb", "--extract", deb, tmp_path)
    assert_command_works(tmp_path / "usr/bin/keyproof")
    needed = run("dpkg-deb", "--field", deb, "Depends")
    for package in (
        "libjansson4",
        "libpq5",
        "libcurl4",
        "libmicrohttpd12",
        "libzip",
        "ca-certificates",
    ):
        assert package in needed
    for name in ("lib/pkgconfig/keyproof.pc", "share/doc/keyproof/licenses/xxhash/copyright"):
        assert (tmp_path / "usr" / name).exists()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    yield folder
    shutil.rmtree(folder)


def test_c_example_builds_against_the_installed_library(prefix, tmp_path):
    assert_command_works(prefix / "bin/keyproof")
    (description,) = prefix.glob("**/keyproof.pc")
    flags = run("pkg-config", "--cflags", "--libs", description).split()
    source = ROOT / "examples/check.c"
    run("cc", "-std=c99", "-Wall", "-Werror", source, *flags, "-o", tmp_path / "check")
    libraries = str(description.parents[1])
    report = run(tmp_path / "check", status=1, cwd=ORDERS.parent, LD_LIBRARY_PATH=libraries)
    assert json.loads(report)["checks"][0]["anomalous_records"] == 4
    assert source.read_text() in (ROOT / "docs/library.md").read_text()


def test_a_missing_library_fails_only_what_needs_it(prefix, tmp_path):
    shutil.copytree(prefix, tmp_path / "usr", ignore=shutil.ignore_patterns("libduckdb.so"))
    check = (tmp_path / "usr/bin/keyproof", "check", ORDERS, "--unique=order_id,line_number")
    run(*check, status=1)
    subquery = "--filter=order_id IN (SELECT order_id FROM {{self}})"
    assert "can't load DuckDB: libduckdb.so: cannot open" in run(*check, subquery, status=2)
    next(tmp_path.glob("**/keyproof-duckdb.so")).unlink()
    assert "keyproof-duckdb.so is missing; install" in run(*check, subquery, status=2)


def flags_in_help(prefix, command):
    text = run(prefix / "bin/keyproof", command, "--help")
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE))


def test_man_page_has_every_flag_of_every_command(prefix):
    page = prefix / "share/man/man1/keyproof.1"
    assert run("groff", "-man", "-ww", "-z", page) == ""
    text = run("groff", "-man", "-Tascii", "-P-cbou", page)
    sections = re.split(r"^keyproof (\w+)$", text, flags=re.MULTILINE)[1:]
    assert sections[::2] == re.findall(r"^  (\w+)  ", run(prefix / "bin/keyproof", "-h"), re.M)
    for command, section in zip(sections[::2], sections[1::2], strict=True):
        assert flags_in_help(prefix, command) <= set(re.findall(r"--[\w-]+", section))


def in_bash(share, words):
    script = """source "$0"; COMP_WORDS=(keyproof "$@"); COMP_CWORD=$#
        _keyproof keyproof "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    return run("bash", "-c", script, share / "bash-completion/completions/keyproof", *words).split()


def in_fish(share, words):
    script = "source $argv[1]; complete --do-complete $argv[2]"
    file = share / "fish/vendor_completions.d/keyproof.fish"
    lines = run("fish", "--no-config", "-c", script, file, " ".join(["keyproof", *words]))
    return [line.partition("\t")[0] for line in lines.splitlines()]


def in_zsh(share, words):
    """zsh completes only at a terminal, so this types there, and notes what is offered."""
    script = r"""
        zmodload zsh/zpty; zpty shell zsh -f -i
        zpty -w shell "fpath=($1 \$fpath); autoload compinit; compinit -uD"
        zpty -w shell 'compadd() { local -a m; builtin compadd -O m "$@"; print -l "" =${^m}; }'
        zpty -w shell 'unsetopt equals; finish() { _main_complete; print "\nEN"D; }'
        zpty -w shell 'zle -C finish complete-word finish; bindkey "^I" finish'
        zpty -wn shell "$2"$'\t'; zpty -r shell offered '*END*'; zpty -d shell; print -r $offered
    """
    line = " ".join(["keyproof", *words])
    offered = run("zsh", "-fc", script, "zsh", share / "zsh/site-functions", line, TERM="vt100")
    return re.findall(r"^=([\w-]+)", offered, re.MULTILINE)


@pytest.mark.parametrize("complete", [in_bash, in_fish, in_zsh])
def test_shells_complete_commands_flags_and_choices(prefix, complete):
    share = prefix / "share"
    assert set(complete(share, ["dup"])) == {"duplicates"}
    assert set(complete(share, ["token", "re"])) == {"revoke"}
    assert set(complete(share, ["check", "--nulls", "skip"])) == {"skip-any", "skip-all"}
    for command in ("check", "serve"):
        assert set(complete(share, [command, "--"])) == flags_in_help(prefix, command)

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lexchain.errors import LexchainError
from lexchain.runtime.files import atomic_write, check_output


def run(script, *arguments, **options):
    prelude = "import os, sys; from pathlib import Path; from lexchain.runtime.files import atomic_write\n"
    return subprocess.run([sys.executable, "-c", prelude + script, *arguments], **options)


def test_permissions_and_symlinks(tmp_path, save):
    normal, private = save("old", "normal"), save("old", "private")
    private.chmod(0o600)
    (tmp_path / "link").symlink_to(private)
    for name in ("new", "link"):
        with atomic_write(tmp_path / name) as file:
            file.write(b"new")
    assert (tmp_path / "new").stat().st_mode == normal.stat().st_mode
    assert (tmp_path / "link").is_symlink()
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("error", [KeyboardInterrupt, BrokenPipeError])
def test_an_interruption_passes_and_leaves_the_old_file(save, error):
    path = save("old")
    with pytest.raises(error), atomic_write(path) as file:
        file.write(b"new")
        raise error
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


def test_a_kill_leaves_the_old_file(save):
    path = save("old")
    script = "with atomic_write(Path(sys.argv[1])) as f: f.write(b'new'); f.flush(); os.kill(os.getpid(), 9)"
    assert run(script, path).returncode == -signal.SIGKILL
    assert path.read_text() == "old"


def test_a_full_disk_leaves_the_old_file_in_every_format(save):
    paths = [save("old", f"out.{suffix}") for suffix in ("csv", "jsonl", "parquet", "xlsx")]
    script = """
import resource, polars as pl
from lexchain.errors import LexchainError
from lexchain.tables import write_table
sys.dont_write_bytecode = True  # The limit would cut a .pyc short.
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for name in sys.argv[1:]:
    try:
        with write_table(Path(name)) as writer:
            writer.write(pl.DataFrame({"text": [os.urandom(20).hex() for _ in range(2000)]}))
    except LexchainError as error:
        print(error)
"""
    result = run(script, *paths, capture_output=True, text=True)
    assert (result.stdout.count("Cannot write"), result.stderr) == (4, "")
    assert {path: path.read_text() for path in paths[0].parent.iterdir()} == dict.fromkeys(paths, "old")


def test_devices_are_written_through(save):
    check_output(Path(os.devnull), [Path(os.devnull)])
    log = save("old ")
    with log.open("ab") as appended:
        run("with atomic_write(Path('/dev/stdout')) as f: f.write(b'new')", stdout=appended, check=True)
    assert log.read_text() == "old new"


def test_check_output(tmp_path, save):
    data = save("text")
    (tmp_path / "link").symlink_to(data)
    refused = {"data.csv": "an input", "link": "an input", ".": "a folder", "no/out.csv": "folder exists"}
    for name, message in (refused | {"data.csv/out": "Cannot write", "x" * 300: "too long"}).items():
        with pytest.raises(LexchainError, match=message):
            check_output(tmp_path / name, [Path("-"), data])
    check_output(tmp_path / "out.csv", [data])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.csv", "link"]


def test_an_output_that_cannot_be_replaced_is_kept_beside_it(save, monkeypatch):
    path, _ = save("old", "out.csv"), save("other", "out-2.csv")

    def locked(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "replace", locked)
    with pytest.raises(LexchainError, match="Excel.*out-3.csv"), atomic_write(path) as file:
        file.write(b"new")
    found = {path.name: path.read_text() for path in path.parent.iterdir()}
    assert found == {"out.csv": "old", "out-2.csv": "other", "out-3.csv": "new"}


def test_sigterm_leaves_no_temporary_file(promised_file, tickets, tmp_path):
    script = """
import signal
from lexchain import cli
os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)
cli.main()
"""
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = run(script, "predict", promised_file, tickets, "-o", tmp_path / "out.xlsx", env=environment)
    assert (done.returncode, list(tmp_path.iterdir())) == (128 + signal.SIGTERM, [])

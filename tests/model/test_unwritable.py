"""A kill in mid-save, and files, folders and installs that cannot be written."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import hebbench
import hebbench_breadboards
import hebbench_components
import hebbench_resources
from boards import network
from hebbench.data import write_table

# Root ignores permissions by its capabilities, so a child gives up all of them. It stays the owner
# of the test's files and of a Python in root's home, as a user is of their own.
HEEDING_PERMISSIONS = """
import ctypes, os
if hasattr(os, "geteuid") and os.geteuid() == 0:
    libc = ctypes.CDLL(None, use_errno=True)
    version_3, no_new_privileges = 0x20080522, 38
    assert libc.capset((ctypes.c_uint32 * 2)(version_3, 0), (ctypes.c_uint32 * 6)()) == 0
    assert libc.prctl(no_new_privileges, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
"""
permissions_hold = pytest.mark.skipif(
    sys.platform == "darwin" and os.geteuid() == 0, reason="only Linux can restrain root"
)
folders_can_be_read_only = pytest.mark.skipif(
    sys.platform == "win32", reason="Windows ignores a folder's read-only mark"
)

KILLED_IN_MID_SAVE = """
import os, sys, hebbench

def wait_to_be_killed(descriptor):
    os.ftruncate(descriptor, 100)
    print("half written", flush=True)
    sys.stdin.read()

os.fsync = wait_to_be_killed
hebbench.example("6.5").save(sys.argv[1])
"""

SAVING = """
import sys, hebbench
from pathlib import Path
from hebbench.cli import main
from hebbench.data import write_table

path, board = Path(sys.argv[1]), hebbench.example("6.5")
for save in (board.save, lambda path: write_table(path, ["x"], [[1]])):
    try:
        save(path)
    except hebbench.BoardError as error:
        print(error)
sys.stderr = sys.stdout
assert main(["run", "6.5", "--samples", "1e15", "-o", str(path)]) == 2
"""

WINDOW = """
import sys, pytest, hebbench
from pathlib import Path
from PySide6.QtCore import QTimer
from hebbench.cli import main
from hebbench.gui.window import Window

with pytest.raises(PermissionError):
    Path(hebbench.__file__).with_name("new").touch()
assert main(["run", "6.5", "--samples", "100"]) == 0

def use(window):
    session = window.session
    session.settle(timeout=120)
    session.step(25)
    session.set("oja.step_size", 0.02)
    window.documents.save_to(Path("mine.breadboard"))
    session.settle(timeout=120)
    print("sample", session.frame.moment.sample, "saved", session.undo_stack.isClean())
    print(window.banners.shown["save"].words.text())
    window.close_without_asking()

Window.showEvent = lambda window, _: QTimer.singleShot(0, lambda: use(window))
sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
sys.exit(main(["6.5"]))
"""


def output_of(script, *arguments, **options):
    command = [sys.executable, "-c", HEEDING_PERMISSIONS + script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def path(tmp_path):
    network().save(path := tmp_path / "my [first] board.breadboard")
    return path


@pytest.fixture
def make_read_only():
    changed = []

    def change(*paths):
        for path in paths:
            changed.append((path, mode := path.stat().st_mode))
            path.chmod(mode & ~0o222)

    yield change
    for path, mode in changed:
        path.chmod(mode)


def test_a_kill_in_mid_save_leaves_the_old_file_and_a_later_save_clears_up(path):
    old, command = path.read_bytes(), [sys.executable, "-c", KILLED_IN_MID_SAVE, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"half written"
        process.kill()
    assert path.read_bytes() == old
    (draft,) = set(path.parent.iterdir()) - {path}
    assert draft.name.startswith(f".{path.name}") and draft.suffix == ".unfinished"

    network().save(path)
    assert draft.exists()  # so young a draft might be another window's
    os.utime(draft, (time.time() - 100,) * 2)
    network().save(path)
    assert list(path.parent.iterdir()) == [path]


@permissions_hold
@pytest.mark.parametrize("what", ["file", pytest.param("folder", marks=folders_can_be_read_only)])
def test_what_is_read_only_is_refused_at_once_and_left_whole(path, make_read_only, what):
    old = path.read_bytes()
    make_read_only(path if what == "file" else path.parent)
    messages = output_of(SAVING, path).splitlines()
    assert [path.name in m and f"{what} is read-only" in m for m in messages] == [True] * 3
    assert path.read_bytes() == old and list(path.parent.iterdir()) == [path]


@permissions_hold
@folders_can_be_read_only
def test_a_read_only_install_and_home_still_start_and_run(tmp_path, make_read_only):
    for package in (hebbench, hebbench_components, hebbench_breadboards, hebbench_resources):
        shutil.copytree(Path(package.__file__).parent, tmp_path / package.__name__)
    make_read_only(tmp_path, *(contents := sorted(tmp_path.rglob("*"))))
    folders = {"HEBBENCH_HOME": str(tmp_path / "home"), "HEBBENCH_CACHE": str(tmp_path / "cache")}
    printed = output_of(WINDOW, cwd=tmp_path, env=os.environ | folders)
    assert "sample 100" in printed and "sample 25 saved False" in printed
    assert "folder is read-only. Your work is still here." in printed
    assert sorted(tmp_path.rglob("*")) == contents


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such modes, links or pipes")
@pytest.mark.parametrize("save", [network().save, lambda path: write_table(path, ["x"], [[1]])])
def test_a_link_and_a_mode_are_kept_and_a_pipe_is_not_replaced(path, save):
    link, pipe, old = path.with_name("link"), path.with_name("pipe"), path.stat().st_ino
    link.symlink_to(path)
    path.chmod(0o600)
    save(link)
    assert link.is_symlink() and path.stat().st_ino != old and path.stat().st_mode & 0o777 == 0o600
    os.mkfifo(pipe)
    with pytest.raises(hebbench.BoardError, match="not a file"):
        save(pipe)
    assert pipe.is_fifo()

"""The package's `gbt` command behaves as the program does."""

import os
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest
from manual import BUILT, ROOT

import gbt

SCRIPT = Path(sysconfig.get_path("scripts")) / "gbt"
TRAIN = ["train", ROOT / "examples/data/houses.csv", "--target", "price", "--n-estimators"]
posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and names of any bytes")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gbt.train(TRAIN[1], target="price", n_estimators=3).save("old.gbt")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["predict", "old.gbt", "-"], 0),
        (["--help"], 0),
        (["train", "--no-such-flag"], 2),
        ([*TRAIN, "many"], 2),
        pytest.param(["inspect", b"absent\xff.gbt"], 1, marks=posix),
    ],
)
def test_the_output_and_the_status_are_the_programs(arguments, status):
    def outcome(*command):
        done = subprocess.run([*command, *arguments], input=rows, capture_output=True)
        return done.returncode, done.stdout, done.stderr

    rows = TRAIN[1].read_bytes()
    expected = outcome(BUILT / "gbt")
    assert expected[0] == status
    assert outcome(SCRIPT) == outcome(sys.executable, "-m", "gbt") == expected


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [SCRIPT, "predict", "old.gbt", TRAIN[1]]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@posix
def test_ctrl_c_while_reading_ends_it_quietly():
    command = [SCRIPT, "predict", "old.gbt", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        # More than a pipe holds, so the command is reading by the time that this returns.
        child.stdin.write(b"x,y\n" * (1 << 20))
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        assert (child.wait(), child.stderr.read()) == (130, b"")


@posix
def test_ctrl_c_while_boosting_keeps_the_rounds_so_far():
    with subprocess.Popen([SCRIPT, *TRAIN, "1000000", "--checkpoint", "run.gbt"]) as child:
        while not Path("run.gbt").exists() and child.poll() is None:
            time.sleep(0.05)
        child.send_signal(signal.SIGINT)
        assert child.wait() == 130
    assert gbt.load("model.interrupted.gbt").n_rounds > 0

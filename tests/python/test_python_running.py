"""The Python package: progress, interrupts, threads and processes."""

import _thread
import gc
import io
import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse.linalg import LinearOperator

import bregma as bg

pytestmark = [
    pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning"),
    pytest.mark.filterwarnings("ignore::bregma.BregmaWarning"),
]

Y = np.kron([[10, 60], [40, 20]], np.ones((16, 16))) + np.random.default_rng(0).normal(
    0, 2, (32, 32)
)
MODEL = bg.Model(Y, bg.Blur("box:3"), bg.Gaussian(2), bg.TV(0.2))
# Only an interrupt ends these runs well; the time limit makes a lost one a failure, not a hang.
ENDLESS = {"ess": 1e11, "max_seconds": 30}


def sample(seed):
    return MODEL.sample(ess=30, seed=seed, threads=2)


@pytest.fixture
def ctrl_c():
    """A shell starts background jobs with SIGINT ignored, and Python leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: os.kill(os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("by_signal", [True, False])
def test_an_interrupt_stops_the_run_and_the_next_one_works(ctrl_c, by_signal):
    expected = sample(1).mean
    threads = set(os.listdir("/proc/self/task"))
    for delay in (0.03, 0.1, 0.25):
        seen = []
        timer = threading.Timer(delay, ctrl_c if by_signal else _thread.interrupt_main)
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            MODEL.sample(**ENDLESS, progress=seen.append)
        timer.join()
        assert all(state.seconds < ENDLESS["max_seconds"] / 2 for state in seen)
    deadline = time.monotonic() + ENDLESS["max_seconds"] / 2
    while set(os.listdir("/proc/self/task")) - threads:
        assert time.monotonic() < deadline, "the library is still running"
        time.sleep(0.01)
    assert_array_equal(sample(1).mean, expected)


@pytest.mark.parametrize("own_operator", [False, True])
def test_no_interrupt_is_lost_wherever_it_falls(own_operator):
    identity = LinearOperator((8, 8), np.copy, np.copy, dtype=float)
    gc.disable()  # Hypothesis hooks into collections, and would swallow an interrupt there
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for delay in np.random.default_rng(0).uniform(1e-4, 3e-3, 300):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delay)
                for _ in range(1000):
                    operator = identity if own_operator else None
                    bg.Model(Y[0, :8], operator, bg.Gaussian(2), bg.TV(0.2)).map()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
        gc.enable()


def test_a_listener_gets_the_progress_and_can_stop_the_run():
    def listen(state):
        if state.stage == "sampling" and state.fraction >= 0:
            raise LookupError(state)

    with pytest.raises(LookupError) as caught:
        MODEL.sample(**ENDLESS, progress=listen)
    assert 0 < caught.value.args[0].seconds < ENDLESS["max_seconds"]


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize(
    ("stream", "progress", "shown"),
    [
        (Terminal, None, True),
        (Notebook, None, True),
        (io.StringIO, None, False),
        (io.StringIO, True, True),
        (Terminal, False, False),
    ],
)
def test_progress_is_shown_where_someone_watches(monkeypatch, stream, progress, shown):
    monkeypatch.setattr(sys, "stderr", stream())
    MODEL.sample(ess=1e11, max_seconds=0.5, progress=progress)
    text = sys.stderr.getvalue()
    assert ("\rsampling" in text and text.endswith(" \r")) if shown else text == ""


def test_python_goes_on_while_the_library_runs():
    reported, answered = threading.Event(), threading.Event()

    def listen(_):
        reported.set()
        if answered.is_set():
            raise LookupError

    with ThreadPoolExecutor(1) as pool:
        endless = pool.submit(MODEL.sample, **ENDLESS, progress=listen)
        assert reported.wait(30)
        assert sample(1).converged
        answered.set()
        assert isinstance(endless.exception(), LookupError)


@pytest.mark.parametrize(
    "pool",
    [ThreadPoolExecutor, *(multiprocessing.get_context(way).Pool for way in ("fork", "spawn"))],
    ids=["threads", "fork", "spawn"],
)
def test_threads_and_children_give_the_same_results(pool):
    expected = [sample(seed).mean for seed in range(4)]
    with pool(2) as workers:
        assert_array_equal([post.mean for post in workers.map(sample, range(4))], expected)

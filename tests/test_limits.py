"""Absurd settings get a quick refusal that states the limit, and Ctrl-C always works."""

import signal

import pytest
from conftest import wait_for

from elcc.project import studies
from elcc.project.project import Project
from elcc.support.errors import ElccError

CAPPED = "resource.setrlimit(resource.RLIMIT_AS, (6 * 10**9, 6 * 10**9))"
TRAIN = "train", "nav-to-center", "lexicon_size_7"


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("--set=lexicon_size=100000000", "the limit here is 6.0 GB"),
        ("--set=environments=10000000", "the limit here is 6.0 GB"),
        ("--set=environments=1000000000", "limit of 100,000,000"),
        ("--set=updates=99999999999", "limit of 1,000,000,000"),
        ("--set=minibatches=1000", "minibatches"),
        ("--seeds=100000000", "the limit is 10,000"),
    ],
)
def test_a_refusal_states_the_limit(sandbox, option, said):
    assert said in sandbox.elcc(*TRAIN, option, fails=True, first=CAPPED)


def test_a_grid_is_counted_before_it_is_made(urns):
    grid = studies.Grid(variants=["urns"], set={key: [*range(999)] for key in "abcd"})
    with pytest.raises(ElccError, match="conditions, and the limit is 1,000"):
        studies.planned(Project(urns.root), grid)


def test_ctrl_c_ends_a_call_that_never_returns(lewis):
    stuck = """
import ctypes, pathlib, elcc.support.stopping
elcc.support.stopping.GRACE_SECONDS = 0.1
mutex, lock = ctypes.create_string_buffer(256), ctypes.CDLL(None).pthread_mutex_lock
lock(mutex)
pathlib.Path("stuck").touch()
lock(mutex)
"""
    lewis.append("ecs/lewis/settings.py", stuck)
    reset = "signal.signal(signal.SIGINT, signal.SIG_DFL)"
    process = lewis.start("elcc", "train", "lewis", "4-states", first=reset)
    try:
        wait_for((lewis / "stuck").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    finally:
        process.kill()

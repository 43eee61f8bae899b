import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.machine import Machine

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    """Every test runs in a scratch home, in process and in the commands it starts."""
    scratch = Machine(tmp_path / "home")
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "THREADLINE", "GIT_", "XDG_", "GH_", "GITHUB_")) and name != "GIT_SSL_CAINFO":
            monkeypatch.delenv(name)
    for name, value in scratch.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(scratch.home)
    yield scratch
    scratch.end_sessions()


@pytest.fixture
def repo(machine):
    """A repository with one commit on main, checked out on the feature branch `fix/login`."""
    return machine.repo("src/orders", branch="fix/login")

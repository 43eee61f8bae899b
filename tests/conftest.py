import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.client import Client, why_unavailable
from tests.support.machine import PROJECT, Machine

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# They give a program that only `tests/run --long` installs.
LONG_FIXTURES = {"browser", "client", "conda", "github", "tmux"}
# Each of these takes a quarter of a minute or more of one core.
LONG_FILES = {
    *("e2e/test_damage", "e2e/test_git_states", "e2e/test_move_root", "e2e/test_privacy_sticks"),
    *("e2e/test_root_separation", "e2e/test_same_brief", "e2e/test_same_threads", "e2e/test_words_as_written"),
    *("features/notes/test_notes", "features/search/test_transcripts"),
    *("features/setup/test_doctor", "features/setup/test_other_clients"),
    *("features/share/test_import", "features/share/test_share_taken_back"),
    *("hooks/test_git_news", "hooks/test_real_days", "store/test_aliases", "store/test_database"),
    *("tui/test_acting", "tui/test_browsing"),
}


def pytest_configure(config):
    config.addinivalue_line("markers", "long: slow, or needs more than git and strace; `tests/run --long` runs it")
    config.addinivalue_line("markers", "real_time: tests a time limit, so hooks and git get no more time than usual")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        file = item.nodeid.partition(".py")[0].removeprefix("tests/")
        if file in LONG_FILES or LONG_FIXTURES.intersection(item.fixturenames):
            item.add_marker("long")


def fail_a_skip_in_ci(report):
    if report.skipped and os.environ.get("CI", "").lower() in ("true", "1"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr}"
        vars(report).pop("wasxfail", None)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return fail_a_skip_in_ci((yield))


@pytest.fixture(scope="session", autouse=True)
def no_real_home(tmp_path_factory):
    """Never put back: a UI's worker thread can outlive its test, and must not find the real store then."""
    os.environ["HOME"] = str(tmp_path_factory.mktemp("between-tests"))
    for name in (
        "THREADLINE_HOME",
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "COPILOT_HOME",
        "GEMINI_CLI_HOME",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
    ):
        os.environ.pop(name, None)


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch, request):
    """Every test runs in a scratch home, in process and in the commands it starts."""
    scratch = Machine(tmp_path / "home")
    if not request.node.get_closest_marker("real_time"):
        scratch.give_more_time()
    for name in list(os.environ):
        if (
            name.startswith(
                ("CLAUDE", "CODEX", "COPILOT", "GEMINI", "OPENCODE", "THREADLINE", "GIT_", "XDG_", "GH_", "GITHUB_")
            )
            and name != "GIT_SSL_CAINFO"
        ):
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


@pytest.fixture
def conda(machine):
    """The folder of conda-forge's programs. Its git and jj are on the machine's PATH."""
    folder = PROJECT / ".cache" / "conda" / "bin"
    if not (folder / "jj").exists():
        pytest.skip("conda-forge's programs are not installed: tests/run --long installs them, with micromamba")
    machine.env["PATH"] = machine.env["PATH"].replace(":", f":{folder}:", 1)
    return folder


@pytest.fixture
def client(machine):
    """The real clients: see tests/support/client.py."""
    if reason := why_unavailable():
        pytest.skip(reason)
    real = Client(machine)
    yield real
    real.close()

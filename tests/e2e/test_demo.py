"""The demo, and the README's example of it."""

import re
import sys

from tests.support.machine import PROJECT


def without_chance(text):
    """A thread's id ends in four random characters."""
    return re.sub(r"(?<=-resumable)-\w{4}\b", "", text).strip()


def test_the_readmes_first_command_needs_no_library_and_prints_its_example(machine):
    command, example = re.findall(r"(?s)```\w*\n(.*?)```", (PROJECT / "README.md").read_text())[:2]
    assert command.split("#")[0].split() == ["python3", "-m", "threadline.demo"]
    printed = machine.run(sys.executable, "-S", "-m", "threadline.demo", cwd=PROJECT).stdout
    assert without_chance(printed) == without_chance(example), "renew it: python3 tools/readme_example.py"


def test_it_reads_and_leaves_nothing_of_the_persons(machine, repo, tmp_path):
    machine.tl("new", "my own work", cwd=repo)
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    before = {path: path.stat().st_mtime_ns for path in machine.home.rglob("*")}
    env = {"TMPDIR": str(temporary), "THREADLINE_HOME": str(machine.store), "THREADLINE_OFF": "1"}
    printed = machine.tl("demo", cwd=repo, env=env).stdout
    assert "the pods have no disk" in printed and "my own work" not in printed
    assert {path: path.stat().st_mtime_ns for path in machine.home.rglob("*")} == before
    assert list(temporary.iterdir()) == []

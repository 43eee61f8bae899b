"""The plugin's `threadline`, with no library, says and does what the whole program does."""

import re
import shlex

import pytest

from tests.support.distribution import python
from tests.support.machine import BIN, PROJECT, Machine
from threadline.cli.main import cli
from threadline.clients import allowed
from threadline.verbs.table import VERB_NAMES

A_DAY = """
board
new Lock the importer
next
next Test the lock
set goal -
rename lock 'Lock the whole importer'
decide 'no Redis' 'ops will not run it' --rejects Redis --rejects Valkey --while README.md
wait human 'a reply' --until 2099-01-31
wait pr https://github.com/acme/orders/pull/12
block staging is down
ask 'Which region?' --by agent
note 'see the audit' --thread nothing
resolve staging 'it is back'
link ORD-142 --status 'In Review' --reach public
attach whole importer
brief
status --agent
show --version 1
show --turns
search redis --limit 1
search --decisions
list --all --here
"""
IDS_AND_TIMES = r"\b[0-9A-Z]{10}\b|-[a-z]\d\w\w\b|\d\d:\d\d|just now|\d+[sm]\b( ago)?|\bnow\b"


def day_on(machine, program, env):
    repo = machine.repo("src/orders", branch="fix/login")
    for line in A_DAY.strip().splitlines():
        done = machine.run(program, *shlex.split(line), cwd=repo, env=env, input="Never run twice", code=None)
        said = f"{line}: {done.returncode}\n{done.stdout}{done.stderr}".replace(str(machine.home), "~")
        yield re.sub(IDS_AND_TIMES, "", said)


@pytest.mark.parametrize("env", [{}, {"CLAUDECODE": "1"}], ids=["person", "agent"])
@pytest.mark.long
def test_it_answers_as_the_whole_program_does(machine, tmp_path, env):
    (machine.home / "bin").mkdir()
    (machine.home / "bin/python3.14").symlink_to(python("3.13"))
    bare = env | {"PATH": f"{machine.home}/bin:/usr/bin:/bin", "PIP_NO_INDEX": "1"}
    by_the_plugin = day_on(machine, PROJECT / "bin/threadline", bare)
    by_the_whole = day_on(Machine(tmp_path / "other"), BIN / "threadline", env)
    for plugin_said, whole_said in zip(by_the_plugin, by_the_whole, strict=True):
        assert plugin_said.split() == whole_said.split()


def test_every_verb_is_tried_here_and_allowed_and_everything_allowed_is_a_command():
    assert set(VERB_NAMES) <= {line.split()[0] for line in A_DAY.strip().splitlines()}
    assert set(VERB_NAMES) <= set(allowed.VERBS) <= set(cli.list_commands(None))

import re
import shutil
import sys

import pytest

from tests.support.machine import PROJECT

SKIPS = {
    "in a test": "def test_it():\n    pytest.skip('no such tool')",
    "by a mark": "@pytest.mark.skipif(True, reason='no such tool')\ndef test_it():\n    pass",
    "a whole file": "pytest.skip('no such tool', allow_module_level=True)",
}


@pytest.mark.parametrize("how", SKIPS)
def test_a_skip_fails_in_ci_and_nowhere_else(machine, how):
    shutil.copy(PROJECT / "tests" / "conftest.py", machine.home)
    (machine.home / "test_skips.py").write_text(f"import pytest\n{SKIPS[how]}\n")
    argv, env = [sys.executable, "-m", "pytest", "-q"], {"PYTHONPATH": str(PROJECT)}
    assert "1 skipped" in machine.run(*argv, env=env, code=None).stdout
    in_ci = machine.run(*argv, env=env | {"CI": "true"}, code=None)
    assert in_ci.returncode in (1, 2) and "Nothing may be skipped in CI" in in_ci.stdout


TIERS = """
import pytest

def test_plain(repo): pass
def test_with_a_real_client(client): pass

@pytest.mark.long
def test_marked(): pass
"""


def test_each_test_is_in_one_tier(machine):
    shutil.copy(PROJECT / "tests" / "conftest.py", machine.home)
    (machine.home / "test_tiers.py").write_text(TIERS)

    def tests_in(tier):
        argv = [sys.executable, "-m", "pytest", "-q", "--collect-only", "-m", tier]
        return re.findall(r"::test_(\w+)", machine.run(*argv, env={"PYTHONPATH": str(PROJECT)}).stdout)

    assert tests_in("not long") == ["plain"]
    assert tests_in("long") == ["with_a_real_client", "marked"]

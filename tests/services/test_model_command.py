import os

import pytest

from threadline.services.model_command import FOLDER_PREFIX, ask


def test_the_prompt_goes_in_on_standard_input_and_no_shell_reads_it():
    prompt = "$(echo no) 'é' " * 1000
    assert ask("cat", prompt) == prompt.strip()


@pytest.mark.parametrize("command", ["", " ", "echo half; exit 1", "true", "no-such-model-program", "echo 'open"])
def test_unset_or_failing_is_none(command):
    assert ask(command, "hello") is None


def test_a_late_one_is_none():
    assert ask("echo early; sleep 60", "hello", timeout=0.2) is None


def test_it_runs_with_hooks_off_in_a_folder_of_its_own_and_as_no_session(monkeypatch, machine):
    for name in ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID", "CLAUDE_CODE_ENTRYPOINT", "THREADLINE_THREAD"):
        monkeypatch.setenv(name, "ours")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(machine.home / "account"))
    folder, *lines = ask("pwd; env", "").splitlines()
    assert os.path.basename(folder).startswith(FOLDER_PREFIX) and not os.path.exists(folder)
    assert not [line for line in lines if line.endswith("=ours")]
    assert {"THREADLINE_OFF=1", f"CLAUDE_CONFIG_DIR={machine.home}/account"} <= set(lines)

import json
import shlex
import shutil
import sys

import pytest

from threadline.clients.claude import settings as claude_checks
from threadline.features.setup.doctor import examine
from threadline.features.setup.install import install
from threadline.store import hook_errors


@pytest.fixture(autouse=True)
def settings(machine):
    install()
    return machine.home / ".claude" / "settings.json"


def problems():
    return {check.name: check.problems for check in examine() if check.problems}


def edit(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


def test_a_sound_install_passes_and_the_trial_leaves_no_trace(machine):
    report = machine.json("doctor", env={"CLAUDE_CODE_SESSION_ID": "the-callers-own"})
    assert report["ok"] and [check["name"] for check in report["checks"] if check["ok"]] == [
        *(
            "settings",
            "hooks",
            "permissions",
            "sandbox",
            "mcp",
            "skills",
            "path",
            "store",
            "config",
            "search",
            "transcripts",
            "salvage",
            "hook errors",
        )
    ]
    assert machine.thread_ids() == [] and not (machine.home / ".claude" / "tend-note").exists()


def test_each_fault_comes_with_a_command_that_mends_it(machine):
    machine.tl("uninstall")
    shutil.rmtree(machine.store)
    report = machine.json("doctor", code=1)
    failed = {check["name"]: check["problems"] for check in report["checks"] if not check["ok"]}
    assert list(failed) == ["settings", "hooks", "permissions", "sandbox", "mcp", "skills"]
    assert failed["hooks"] == [{"cause": "every hook: not installed", "mend": "threadline install"}]
    assert "every hook: not installed\n" in machine.tl("doctor", code=1).stdout
    for mend in {problem["mend"] for found in failed.values() for problem in found}:
        machine.run("/bin/sh", "-c", mend)
    machine.tl("doctor")


@pytest.mark.parametrize(
    ("python", "cause"), [("/gone/python", "/gone/python is missing"), ("/usr/bin/true", "ran, and did nothing")]
)
def test_no_hook_passes_by_exiting_0(settings, python, cause):
    settings.write_text(settings.read_text().replace(shlex.quote(sys.executable), python))
    assert problems() == {"hooks": [(f"every hook: {cause}", "threadline install")]}


def test_one_missing_or_doubled_hook_is_named_alone(settings):
    edit(settings, lambda data: data["hooks"].pop("SessionStart"))
    edit(settings, lambda data: data["hooks"]["Stop"].extend(data["hooks"]["Stop"]))
    causes = [cause for cause, _ in problems()["hooks"]]
    assert causes == ["SessionStart: not installed", "Stop: installed more than once"]
    install()
    assert problems() == {}


SKIPPED = [{"model": None}, {"cleanupPeriodDays": "30"}, {"env": []}, {"disableAllHooks": True}]


@pytest.mark.parametrize("change", [*SKIPPED, {"env": {"DEBUG": 1}, "unknown": 1}], ids=str)
def test_doctor_and_the_real_client_agree_on_whether_hooks_load(client, repo, settings, change):
    edit(settings, lambda data: data.update(change))
    loaded = bool(client.run(cwd=repo, args=["--strict-mcp-config"]).hooks)
    assert loaded == (change not in SKIPPED) == ("settings" not in problems())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_the_real_client_loads_what_install_makes_of_a_file_with_a_byte_order_mark(client, repo, settings, encoding):
    settings.write_bytes("\ufeff".encode(encoding) + settings.read_text().replace("\n", "\r\n").encode(encoding))
    assert ("settings" in problems()) == (encoding == "utf-16-be")
    settings.write_bytes('\ufeff{\r\n  "model": "opus"\r\n}'.encode(encoding))
    install()
    assert client.run(cwd=repo, args=["--strict-mcp-config"]).hooks


def test_a_file_that_does_not_parse_is_reported_once_with_its_line(settings):
    settings.write_text('{\n"model": "opus",\n}')
    ((name, [(cause, _)]),) = problems().items()
    assert name == "settings" and "line 2" in cause


def test_every_switch_that_silences_hooks_is_found(machine, repo, monkeypatch):
    (repo / ".claude").mkdir()
    (repo / ".claude" / "settings.local.json").write_text('{"disableAllHooks": true}')
    (machine.home / "managed-settings.d").mkdir()
    (machine.home / "managed-settings.d/10-hooks.json").write_text('{"allowManagedHooksOnly": true}')
    monkeypatch.setattr(claude_checks, "_MANAGED_FOLDERS", (str(machine.home),))
    monkeypatch.setenv("THREADLINE_OFF", "1")
    monkeypatch.chdir(repo)
    assert [mend for _, mend in problems()["settings"]] == [
        "unset THREADLINE_OFF",
        f"remove disableAllHooks from {repo}/.claude/settings.local.json",
        f"remove allowManagedHooksOnly from {machine.home}/managed-settings.d/10-hooks.json",
    ]


@pytest.mark.parametrize("other_copy", [False, True])
def test_a_path_without_this_threadline_is_mended_by_the_printed_line(machine, other_copy):
    if other_copy:
        (machine.home / "threadline").symlink_to("/usr/bin/true")
    env = {"PATH": f"{machine.home}:/usr/bin:/bin"}
    report = machine.json("doctor", env=env, code=1)
    ((problem,),) = [check["problems"] for check in report["checks"] if check["name"] == "path"]
    machine.run("/bin/sh", "-c", f"{problem['mend']}\nthreadline doctor | grep 'All is well'", env=env)


def test_hook_errors_are_shown_until_repaired(machine):
    for _ in range(2):
        hook_errors.record("stop", OSError("disk \x1b[2Jfull"))
    printed = machine.tl("doctor", code=1).stdout
    assert "the stop hook failed (2×" in printed and "\x1b" not in printed
    assert "cleared the hook errors" in machine.tl("doctor", "--repair").stdout
    machine.tl("doctor")


def test_a_broken_config_is_reported_with_its_cause(machine):
    machine.configure("[roots.work]\nfoldres = []\n")
    assert "foldres" in problems()["store"][0][0]


def test_damage_is_named_by_file_and_line_until_acknowledged(machine):
    log = machine.write_log("hurt", {"ts": "2026-01-01", "type": "open", "title": "Hurt"})
    log.write_text(damaged := log.read_text() + '{"ts": "2026-01-02", "ty\n')
    ((cause, _),) = problems()["store"]
    assert "hand.jsonl" in cause and "2" in cause.split("hand.jsonl")[1]
    machine.tl("doctor", "--repair")
    assert log.read_text() == damaged


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"args": ["no-such-command"]}, "does not start"), ({"command": "/usr/bin/true"}, "it did not answer")],
)
def test_the_mcp_server_is_really_started(machine, change, cause):
    edit(machine.home / ".claude.json", lambda data: data["mcpServers"]["threadline"].update(change))
    ((problem, _),) = problems()["mcp"]
    assert cause in problem
    install()
    assert problems() == {}


def test_a_shim_that_leads_nowhere_is_found_out(machine, monkeypatch):
    shim = machine.home / "shims" / "threadline"
    shim.parent.mkdir()
    shim.write_text("#!/bin/sh\necho 'pyenv: threadline: command not found' >&2; exit 127\n")
    shim.chmod(0o755)
    monkeypatch.setenv("PATH", f"{shim.parent}:{machine.env['PATH']}")
    ((cause, _),) = problems()["path"]
    assert cause.endswith("cannot record: pyenv: threadline: command not found")


def test_what_the_persons_rules_hold_back_is_named_and_is_no_fault(machine, repo):
    (repo / ".claude").mkdir()
    rules = {"deny": ["Bash(threadline close:*)", "Bash(rm *)"], "ask": ["Bash(threadline decide *)"]}
    (repo / ".claude" / "settings.json").write_text(json.dumps({"permissions": rules}))
    assert "your own rules hold back decide, close\n" in machine.tl("doctor", cwd=repo).stdout


def test_a_folder_for_sessions_that_cannot_be_written_is_found(machine):
    (machine.store / "local" / "sessions").write_text("")
    ((cause, _),) = problems()["store"]
    assert "sessions cannot be written" in cause

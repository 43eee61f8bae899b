"""`install`, `uninstall` and `doctor` for Codex, Gemini CLI and OpenCode."""

import codecs
import json
import os
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.other_clients import approve_codex_hooks, codex_hooks, have
from threadline.clients import registry
from threadline.clients.codex import profiles
from threadline.clients.opencode.plugin_check import version_2_problems
from threadline.clients.opencode.setup import wiring
from threadline.clients.setup import commented_json
from threadline.features.setup.install import install, uninstall
from threadline.features.setup.version_check import version_check

OTHERS = ("codex", "gemini", "opencode")
SETTINGS = (".codex/config.toml", ".gemini/settings.json", ".config/opencode/opencode.jsonc")
MINE = {"hooks": [{"type": "command", "command": "echo mine"}]}


def tree(machine):
    found = [path for path in machine.home.rglob("*") if path.is_file() and machine.store not in path.parents]
    return {path: path.read_bytes() for path in found if path.suffix != ".bak"}


def problems(machine, **options):
    checks = machine.json("doctor", code=None, **options)["checks"]
    return {check["name"]: [each["cause"] for each in check["problems"]] for check in checks if not check["ok"]}


STYLES = {
    "plain": lambda data: data,
    "notepad": lambda data: codecs.BOM_UTF8 + data.replace(b"\n", b"\r\n"),
    "powershell": lambda data: data.decode().encode("utf-16"),
    "no last line break": bytes.rstrip,
}


@pytest.mark.parametrize("style", STYLES)
def test_every_client_found_is_set_up_once_and_comes_back_as_it_was(machine, style):
    have(machine, *OTHERS)
    for name in SETTINGS:
        (machine.home / name).write_bytes(STYLES[style]((machine.home / name).read_bytes()))
    before = tree(machine)
    assert machine.json("install")["clients"] == list(OTHERS)
    assert all(b" Mine." in (machine.home / name).read_bytes() for name in SETTINGS)
    assert install().changed == [] and not (machine.home / ".claude").exists()
    assert list(problems(machine)) == ["codex trust"]
    uninstall()
    assert tree(machine) == before


def test_what_the_person_wrote_since_stays_with_its_comments(machine):
    have(machine, *OTHERS)
    install()
    for path in (machine.home / name for name in SETTINGS):
        path.write_text(path.read_text().replace("Mine.", "Mine, and changed since."))
    uninstall()
    for path in (machine.home / name for name in SETTINGS):
        assert "Mine, and changed since." in path.read_text() and "threadline" not in path.read_text()


def test_a_client_is_found_by_its_program_or_picked_by_name(machine):
    (machine.home / "codex").symlink_to("/usr/bin/true")
    env = {"PATH": f"{machine.env['PATH']}:{machine.home}", "CODEX_HOME": str(machine.home / "elsewhere")}
    assert machine.json("install", "--client", "gemini", env=env)["clients"] == ["gemini"]
    assert "not set up: threadline install --client codex" in machine.tl("doctor", env=env, code=None).stdout
    said = machine.tl("install", env=env).stdout
    assert "Hooks need review" in said and "Already installed in Gemini CLI." in said
    assert "trusted_hash" not in (machine.home / "elsewhere/config.toml").read_text()
    machine.tl("uninstall", "--client", "codex", env=env)
    assert not list((machine.home / "elsewhere").iterdir()) and (machine.home / ".gemini/settings.json").exists()
    assert not (machine.home / ".gemini/trustedFolders.json").exists()


@pytest.mark.parametrize("name", SETTINGS)
def test_one_clients_broken_file_is_named_and_holds_up_no_other(machine, name):
    have(machine, *OTHERS)
    (machine.home / name).write_text("{ = }")
    done = machine.tl("install", code=1)
    assert f"{name} does not parse" in done.stderr and done.stdout.count("Installed in") == 2
    assert (machine.home / name).read_text() == "{ = }"


@pytest.mark.parametrize(
    "text",
    [
        'sandbox_workspace_write.writable_roots = ["/mine"] # kept\nmcp_servers.mine.command = "x"\n',
        'sandbox_workspace_write = {writable_roots = ["/mine"]} # kept\nmcp_servers = {mine = {command = "x"}}\n',
        '[mcp_servers.mine]\ncommand = "x"\n'
        '[sandbox_workspace_write]\nwritable_roots = [\n  "/mine", # kept\n]\n[mcp_servers.b]\n',
    ],
)
def test_any_way_of_writing_toml_is_added_to(machine, text):
    have(machine, "codex")
    (config := machine.home / SETTINGS[0]).write_text(text)
    install()
    data = tomllib.loads(config.read_text())
    assert data["sandbox_workspace_write"]["writable_roots"][:2] == ["/mine", str(machine.store)]
    assert data["mcp_servers"]["threadline"]["args"] == ["mcp"] and data["mcp_servers"]["mine"] == {"command": "x"}
    config.write_text(f"# since\n{config.read_text()}")
    uninstall()
    assert tomllib.loads(config.read_text()) == tomllib.loads(text) and "# kept" in config.read_text()


def test_the_persons_approved_hooks_stay_approved_and_doctor_agrees_with_codex(machine, client):
    def mine():
        return [hook["trustStatus"] for hook in codex_hooks(machine) if hook["command"] == "echo mine"]

    def change(edit):
        data = json.loads(hooks.read_text())
        edit(data["hooks"])
        hooks.write_text(json.dumps(data))

    have(machine, "codex")
    (hooks := machine.home / ".codex/hooks.json").write_text(json.dumps({"hooks": {"Stop": [MINE]}}))
    approve_codex_hooks(machine)
    install()
    assert mine() == ["trusted"] and len(codex_hooks(machine)) == 10 and "codex trust" in problems(machine)
    change(lambda events: events["Stop"].append(MINE))
    change(lambda events: events["SessionStart"][0]["hooks"].extend(MINE["hooks"]))
    approve_codex_hooks(machine)
    assert problems(machine) == {}
    change(lambda events: events["SubagentStart"][0]["hooks"][0].update(timeout=9))
    assert problems(machine) == {"codex trust": ["Codex skips the hooks that you have not approved: SubagentStart"]}
    uninstall()
    assert mine() == ["trusted"] * 3


def test_doctor_notices_what_silences_a_client(machine, repo):
    have(machine, *OTHERS)
    install()
    (machine.home / ".gemini/trustedFolders.json").write_text(
        json.dumps({str(machine.home): "TRUST_FOLDER", str(repo): "DO_NOT_TRUST"})
    )
    (machine.home / ".config/opencode/plugins/threadline.js").unlink()
    (machine.home / ".codex/rules/threadline.rules").unlink()
    hooks = machine.home / ".codex/hooks.json"
    hooks.write_text(json.dumps(json.loads(hooks.read_text()) | {"note": 1}))
    assert list(problems(machine, cwd=repo)) == [
        "codex settings",
        "codex trust",
        "codex permissions",
        "gemini trust",
        "opencode plugin",
    ]
    assert "gemini trust" not in problems(machine, cwd=repo.parent)


@pytest.mark.parametrize("fault", ["edited", "turned off", "another folder"])
def test_doctor_notices_what_keeps_opencode_2_from_the_plugin(machine, monkeypatch, fault):
    have(machine, "opencode")
    install()
    home = machine.home / ".config/opencode"
    if fault == "edited":
        (home / "plugins/threadline.js").write_text("export const Threadline = async () => ({})")
    elif fault == "turned off":
        config = home / "opencode.jsonc"
        config.write_text(config.read_text().replace("{", '{"plugins": ["-threadline"],', 1))
    else:
        monkeypatch.setenv("OPENCODE_CONFIG_DIR", str(machine.home / "elsewhere"))
    program = machine.home / "programs/opencode"
    program.parent.mkdir()
    monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")
    for version, is_fault in [("1.19.5", False), ("opencode v2.2.5", True)]:
        program.write_text(f"#!/bin/sh\necho {version}\n")
        program.chmod(0o755)
        assert bool(version_2_problems(f"{home}/plugins/threadline.js", wiring([]).parts[0])) == is_fault


WORDS = st.sampled_from(["a", "b", "//", "/*", '",]', "é"])
VALUES = st.recursive(
    WORDS | st.integers(2, 3), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3)
)


@given(st.dictionaries(WORDS, VALUES), st.dictionaries(WORDS, VALUES), st.sampled_from([None, 2]))
def test_commented_json_reaches_any_value_and_keeps_the_comments_outside_it(before, after, indent):
    lines = json.dumps(before, indent=indent).split("\n")
    text = "/* top */ " + "".join(f"{line} // {number}\n" for number, line in enumerate(lines))
    changed = commented_json.changed_to(text, after, "  ")
    assert json.loads(commented_json.blanked(changed, trailing_commas=False)) == after
    assert changed.startswith("/* top */") and f"// {len(lines) - 1}\n" in changed
    assert commented_json.changed_to(text, before, "  ") == text


@pytest.mark.parametrize(
    ("version", "told", "ok"),
    [("0.72.0", "0.72.0, which is tested", True), ("0.99.1", "0.99.1 is not tested", True), ("3.0.0", "0.72.0", False)],
)
def test_a_version_that_was_not_tested_is_named(machine, monkeypatch, version, told, ok):
    program = machine.home / "gemini"
    program.write_text(f"#!/bin/sh\necho {version}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(machine.home))
    result = version_check("gemini")
    assert told in str(result) and (not result.problems) == ok


PROFILE = 'default_permissions = "dev"\n\n[permissions.dev]\nextends = "base"\n\n[permissions.base.filesystem]\n'


@pytest.mark.parametrize(
    ("entry", "before", "after"),
    [('"~/.ssh" = "deny"', False, True), ('"~" = "write"', True, True), ('"~/.threadline" = "read"', False, False)],
)
def test_the_store_is_opened_in_a_codex_profile_unless_the_person_chose_otherwise(machine, entry, before, after):
    def may_write():
        codex = registry.setup("codex")
        config, _ = codex.wiring([str(machine.store)]).parts
        return not profiles.sandbox_check(config.load().data(), config.path, [str(machine.store)]).problems

    have(machine, "codex")
    config = machine.home / ".codex/config.toml"
    config.write_text(PROFILE + entry)
    assert may_write() == before
    machine.tl("install")
    assert may_write() == after
    machine.tl("uninstall")
    assert config.read_text() == PROFILE + entry

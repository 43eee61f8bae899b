"""No write moves a setting in a TOML file, and those that the first release moved are put back."""

import hashlib
import os
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadline.clients.setup import commented_json
from threadline.features.setup.doctor import mend
from threadline.features.setup.install import install, uninstall
from threadline.system import toml_edit
from threadline.text.errors import ThreadlineError

ABOVE = 'mcp_servers.docs.command = "docs-server"\n'
BELOW = '# Careful.\nsandbox_mode = "read-only" # always\nmcp_servers.docs.args = ["--quiet"]\nmodel = "mine"\n'
TABLES = "\n[features]\nplugins = false\n"
ORIGINAL = ABOVE + BELOW + TABLES
# As the first release wrote them.
SERVER = '\n[mcp_servers.threadline]\ncommand = "/old/threadline"\nargs = ["mcp"]\nenv_vars = ["THREADLINE_HOME"]\n'
SERVER += "".join(
    f'\n[mcp_servers.threadline.tools.{tool}]\napproval_mode = "approve"\n'
    for tool in ("threads", "thread", "record", "search", "radar")
)
DAMAGED = ABOVE + SERVER + BELOW + TABLES
# Its backups, and then the file.
HISTORIES = {
    "installed": [ORIGINAL, DAMAGED],
    "installed, with the backup gone": [DAMAGED],
    "installed twice": [ORIGINAL, DAMAGED, ABOVE + SERVER + TABLES],
    "uninstalled": [ORIGINAL, ABOVE + TABLES],
    "uninstalled and installed": [ORIGINAL, ABOVE + TABLES, ABOVE + SERVER + TABLES],
}


@pytest.fixture
def config(machine):
    (machine.home / ".codex").mkdir()
    return machine.home / ".codex" / "config.toml"


def left_by_the_first_release(config, *backups_and_file):
    *backups, text = backups_and_file
    for number, backup in enumerate(backups):
        path = config.with_name(f"config.toml.threadline-{hashlib.sha256(backup.encode()).hexdigest()[:8]}.bak")
        path.write_text(backup)
        os.utime(path, (number, number))
    config.write_text(text)
    if SERVER in text:
        receipt = '{"config": [["mcp_servers", "threadline"]], "hooks": []}'
        config.with_name("threadline-receipt.json").write_text(receipt)


def the_persons(config):
    data = tomllib.loads(config.read_text())
    data["mcp_servers"].pop("threadline", None)
    data.pop("sandbox_workspace_write", None)
    return data


def test_settings_below_a_dotted_key_stay_where_they_are(config):
    config.write_text(ORIGINAL)
    install()
    assert the_persons(config) == tomllib.loads(ORIGINAL) and BELOW in config.read_text()
    assert install().changed == []
    uninstall()
    assert config.read_text() == ORIGINAL


@pytest.mark.parametrize("command", [install, uninstall, mend])
@pytest.mark.parametrize("history", HISTORIES)
def test_what_the_first_release_misplaced_is_put_back(config, history, command):
    left_by_the_first_release(config, *HISTORIES[history])
    command()
    assert the_persons(config) == tomllib.loads(ORIGINAL)
    assert config.read_text().count("sandbox_mode") == 1
    if HISTORIES[history][-1] == DAMAGED:
        assert BELOW in config.read_text()


def test_uninstall_gives_a_damaged_file_back_byte_for_byte(machine, config):
    left_by_the_first_release(config, ORIGINAL, DAMAGED)
    assert f"put back  sandbox_mode, mcp_servers, model in {config}" in machine.tl("uninstall").stdout
    assert config.read_text() == ORIGINAL


@pytest.mark.parametrize("history", ["installed", "uninstalled"])
def test_doctor_names_the_misplaced_settings(machine, config, history):
    install(["claude"])
    left_by_the_first_release(config, *HISTORIES[history])
    assert "misplaced your sandbox_mode, mcp_servers, model" in machine.tl("doctor", code=1).stdout
    repaired = machine.tl("doctor", "--repair", code=None).stdout
    assert "repaired: put back sandbox_mode" in repaired and "misplaced" not in repaired


def test_a_setting_that_was_set_again_keeps_its_new_value(config):
    left_by_the_first_release(config, ORIGINAL, f'model = "newer"\n{DAMAGED}')
    install()
    assert the_persons(config) == tomllib.loads(ORIGINAL) | {"model": "newer"}


def test_a_setting_that_the_person_removed_stays_removed(config):
    left_by_the_first_release(config, ORIGINAL, DAMAGED.replace('model = "mine"\n', ""))
    install()
    assert "model" not in the_persons(config)
    config.write_text(config.read_text().replace('sandbox_mode = "read-only"', ""))
    uninstall()
    install()
    assert the_persons(config).keys() == {"mcp_servers", "features"}


def test_a_choice_made_in_our_server_outlasts_an_install(config):
    install()
    config.write_text(config.read_text().replace('"approve"', '"prompt"'))
    install()
    assert '"approve"' not in config.read_text()


def test_doctor_finds_that_the_first_releases_server_shares_unasked(machine, config):
    left_by_the_first_release(config, SERVER)
    assert "runs share_thread without asking" in machine.tl("doctor", code=1).stdout
    install()
    assert "share_thread" not in machine.tl("doctor", code=None).stdout


def test_a_write_that_would_not_read_back_is_refused(machine, monkeypatch):
    settings = machine.home / ".gemini" / "settings.json"
    settings.parent.mkdir()
    settings.write_text('{"tools": {"sandbox": true}}')
    change = commented_json.changed_to
    monkeypatch.setattr(commented_json, "changed_to", lambda *given: change(*given).replace(": true", ": false"))
    with pytest.raises(ThreadlineError, match="without changing other settings") as refusal:
        install()
    assert f"add to {settings}" in refusal.value.hint
    assert list(settings.parent.iterdir()) == [settings] and "true" in settings.read_text()


def test_adding_a_root_below_a_dotted_key_moves_no_setting(machine):
    (machine.home / "work").mkdir()
    machine.configure('roots.personal.sync = true\nmodel_command = "cat"\n')
    machine.tl("root", "add", "work", "--for", machine.home / "work")
    config = tomllib.loads((machine.store / "config.toml").read_text())
    assert config["model_command"] == "cat" and config["roots"]["work"] == {"folders": ["~/work"]}


TOP_LEVEL = [
    "a = 1",
    "# note",
    "",
    "servers.x.command = 'x'",
    "servers.x.args = []",
    "servers.y = {k = 1}",
    "box.on = true",
]
SECTIONS = ["[other]\nb = 2", "[servers.z]\nc = 3", "[[list]]\nd = 4", "[servers.z.env]\ne.f = 5", "[box.deep]"]


@given(st.lists(st.sampled_from(TOP_LEVEL), unique=True), st.lists(st.sampled_from(SECTIONS), unique=True))
def test_any_layout_is_added_to_and_taken_from(top_level, sections):
    text = "\n".join([*top_level, *sections])
    wanted = tomllib.loads(text)
    wanted.setdefault("servers", {})["ours"] = {"args": ["mcp"], "tools": {"one": {"mode": "ask"}}}
    wanted.setdefault("box", {})["roots"] = ["/store"]
    added = toml_edit.changed_to(text, wanted)
    assert tomllib.loads(added) == wanted
    assert tomllib.loads(toml_edit.changed_to(added, tomllib.loads(text))) == tomllib.loads(text)

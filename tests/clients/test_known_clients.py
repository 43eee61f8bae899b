"""Adding a client takes the files that docs/architecture.md names: all of them, and no others."""

import ast
import re

import pytest

from tests.support.machine import PROJECT
from threadline.clients import registry
from threadline.services import environment
from threadline.text.known_clients import ALL_CLIENTS, CLIENTS

PACKAGE = PROJECT / "threadline"
# Each file, with the text that it must hold for a client.
MUST_HOLD = {
    "threadline/clients/NAME/": "",
    "threadline/text/known_clients.py": 'name="{name}"',
    "hooks/threadline-hook": "{name}) session=${{{gate_variable}:-}}",
    "pyproject.toml": '"threadline.clients.{name}"',
    "docs/clients.md": "| {label} | `",
    "tests/prepare": "{name}",
    "tests/support/client.py": '"{name}"',
    "tests/support/other_clients.py": '"{name}": ',
}
EACH_CLIENT = pytest.mark.parametrize("client", CLIENTS.values(), ids=list(CLIENTS))


def test_the_manual_names_these_files():
    section = (PROJECT / "docs/architecture.md").read_text().split("### A new client")[1].split("\n#")[0]
    assert re.findall(r"^\| `(.+?)` \|", section, re.MULTILINE) == list(MUST_HOLD)


def test_each_folder_has_a_record_and_each_record_a_folder():
    for part in ("client.py", "history.py", "setup.py"):
        assert {path.parent.name for path in PACKAGE.glob(f"clients/*/{part}")} == set(CLIENTS)


@EACH_CLIENT
def test_no_file_has_forgotten_it(client):
    wanted = {file: text.format(**client._asdict()) for file, text in MUST_HOLD.items() if text}
    wanted[f"threadline/clients/{client.name}/__init__.py"] = f"clients.{client.name} import client, history"
    if not client.gate_variable:
        del wanted["hooks/threadline-hook"]
    assert [file for file, text in wanted.items() if text not in (PROJECT / file).read_text()] == []


@EACH_CLIENT
def test_its_record_agrees_with_its_code(client):
    resume = " ".join(registry.client(client.name).resume_command("1234"))
    assert re.match(f"{client.resume_pattern} 1234", resume)
    assert registry.setup(client.name).wiring([]).client == client.name
    assert environment.belongs_to_session(client.gate_variable or client.mark)


@pytest.mark.parametrize("client", ALL_CLIENTS.values(), ids=list(ALL_CLIENTS))
def test_its_tested_versions_are_those_that_the_tests_install(client):
    installed = re.findall(rf"(?m)^ *client {client.name}\S* \S+ (\S+)", (PROJECT / "tests/prepare").read_text())
    assert sorted(client.tested_versions) == sorted(installed)


def test_no_other_module_lists_clients():
    """One that names three in its strings has a list, which the next client would be missing from."""
    listing = []
    for path in PACKAGE.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        strings = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        text = " ".join(strings).lower()
        if sum(name in text for name in CLIENTS) >= 3:
            listing.append(path.name)
    assert listing == ["known_clients.py"]

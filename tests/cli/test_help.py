import re
import shlex

import click
import pytest

from tests.support.machine import PROJECT
from threadline.cli.main import GROUPS, cli
from tools.reference import PAGE, helps, reference

HELPS = helps(cli)
PAGES = sorted((PROJECT / "docs").glob("*.md"))


def test_every_command_of_every_group_exists():
    assert {f"threadline {name}" for _, names in GROUPS.values() for name in names.split()} <= HELPS.keys()


def test_the_reference_leaves_out_an_alias_but_not_a_subcommand_of_the_same_name():
    assert ("threadline list" in HELPS, "threadline root list" in HELPS) == (False, True)


@pytest.mark.parametrize("path", HELPS)
def test_every_help_has_an_example_that_parses(path):
    examples = re.findall(rf"({path}\b[^|)\n]*)", HELPS[path].partition("Example")[2].partition("Options:")[0])
    assert examples
    for example in examples:
        command, words = cli, shlex.split(example, comments=True)[1:]
        while isinstance(command, click.Group) and words:
            command = command.get_command(click.Context(command), words.pop(0))
        context = click.Context(command, **command.context_settings)
        command.make_parser(context).parse_args(words)


def test_the_reference_has_not_drifted():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run: python tools/reference.py"


def anchors(page):
    """The anchor that GitHub gives each heading."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*sorted(PROJECT.glob("*.md")), *PAGES], ids=lambda page: page.name)
def test_every_link_in_the_docs_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (PROJECT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("de", "decide detach dead-end demo"),
        ("show ord", "orders-k3f9"),
        ("note x --thread s", "solar-m2aa"),
        ("set ne", "next_action"),
    ],
)
def test_bash_completes_commands_and_thread_ids(machine, typed, expected):
    for thread in ("orders-k3f9", "solar-m2aa"):
        machine.write_log(thread, {"ts": "2026-01-01", "type": "note", "text": "x"})
    script = f"""eval "$(threadline completion bash)"
        COMP_WORDS=(threadline {typed}); COMP_CWORD={len(typed.split())}
        _threadline_completion threadline; echo "${{COMPREPLY[*]}}" """
    assert machine.run("bash", "-c", script).stdout.strip() == expected


@pytest.mark.long
def test_zsh_takes_its_script(machine):
    script = 'autoload compinit; compinit -u; eval "$(threadline completion zsh)"; echo $_comps[threadline]'
    assert machine.run("zsh", "-fc", script).stdout.strip() == "_threadline_completion"

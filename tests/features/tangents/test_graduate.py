import pytest

from tests.support.pool import add_thread, field, logs_of


@pytest.fixture(autouse=True)
def solar(machine):
    add_thread(
        machine,
        "solar",
        "Solar tracker",
        field("about", "Tracks credits; see @notes.md, or ask dev@example.com"),
        field("next_action", "read the inverter's API"),
        {"type": "decide", "what": "no cloud", "why": "it must work offline"},
        {"type": "ask", "text": "which meter?"},
    )


def test_it_makes_a_seeded_repository_with_pointers_both_ways(machine):
    project = machine.home / "src/new/tracker"
    assert machine.json("graduate", "sol", "src/new/tracker")["project"] == str(project)
    assert machine.git(project, "ls-files").split() == ["CLAUDE.md", "PLAN.md"]
    assert (machine.git(project, "status", "--porcelain"), machine.git(project, "log", "--format=%an")) == ("", "Dev")
    guide, plan = (project / "CLAUDE.md").read_text(), (project / "PLAN.md").read_text()
    assert "`threadline show solar`" in guide and "- no cloud: it must work offline" in guide
    assert r"see \@notes.md, or ask dev@example.com" in guide
    assert "read the inverter's API" in plan and "- which meter?" in plan
    assert machine.json("show", "solar")["status"] == "landed"
    assert str(project) in machine.tl("show", "solar").stdout
    assert "already landed" in machine.tl("graduate", "solar", "second", code=1).stderr


def test_it_needs_no_identity_and_no_global_setting_stops_it(machine):
    (machine.home / "ignore").write_text("CLAUDE.md\n")
    (machine.home / ".gitconfig").write_text(
        "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[core]\nexcludesFile = ~/ignore\n"
    )
    (project := machine.home / "empty").mkdir()
    machine.tl("graduate", "solar", ".", cwd=project)
    assert machine.git(project, "show", "--name-only", "--format=%an").split() == ["threadline", "CLAUDE.md", "PLAN.md"]


@pytest.mark.parametrize("path", ["full", "full/.hidden", "full/.hidden/below", ".threadline/personal/project"])
def test_it_refuses_what_is_not_an_empty_folder_of_the_users(machine, path):
    (machine.home / "full").mkdir()
    (machine.home / "full/.hidden").write_text("mine")
    before = logs_of(machine)
    assert "nothing was changed" in machine.tl("graduate", "solar", path, code=1).stderr
    assert [(each.name, each.read_text()) for each in (machine.home / "full").iterdir()] == [(".hidden", "mine")]
    assert logs_of(machine) == before


@pytest.mark.parametrize(("failing", "cause"), [("git", "cleanup mode"), ("the store", "locks/solar")])
def test_a_failure_leaves_nothing_half_done(machine, failing, cause):
    if failing == "git":
        (machine.home / ".gitconfig").write_text("[commit]\ncleanup = nonsense\n")
    else:
        (machine.store / "local/roots/personal/locks/solar").mkdir(parents=True)
    (empty := machine.home / "empty").mkdir()
    before = logs_of(machine)
    for path in ("empty", "empty/deep/project"):
        assert cause in machine.tl("graduate", "solar", path, code=1).stderr
        assert (list(empty.iterdir()), logs_of(machine)) == ([], before)


def test_it_says_when_the_project_lies_in_another_root_or_repository(machine, repo):
    machine.configure(f'[roots.work]\nfolders = ["{repo}"]\n')
    said = machine.tl("graduate", "solar", repo / "inner").stderr
    assert f"inside the repository {repo}" in said and "filed in the root work" in said
    assert "threadline show solar --root personal" in (repo / "inner/CLAUDE.md").read_text()
    assert machine.git(repo, "rev-list", "--count", "--all") == "1"

import os

from tests.support.repos import pushed_repo
from threadline.text import times

NOW = {"THREADLINE_NOW": "2026-07-31T12:00:00Z"}
NO_PACKS = "No context packs found in ~/kb/docs/handoff/*.md or ~/kb/wiki/_threads.md.\n"


def test_radar_clean_with_its_totals_and_what_it_swept(machine):
    pushed_repo(machine, "src/orders")
    assert machine.tl("radar").stdout == (
        "radar clean: 1 repository · 1 worktree · 0 open threads · 0 packs\n"
        "No folders are given or configured, so this swept home, 4 levels deep.\n" + NO_PACKS
    )


def test_a_skipped_repository_is_never_clean(machine):
    (pushed_repo(machine, "src/orders") / ".git/HEAD").write_text("junk")
    text = machine.tl("radar", "src").stdout
    assert "radar clean" not in text and "Skipped, so not known to be clean\n  ~/src/orders: " in text


def test_the_report_in_order(machine):
    repo = pushed_repo(machine, "src/orders")
    (repo / "plan.md").write_text("x")
    os.utime(repo / "plan.md", (times.seconds("2026-07-16T00:00:00Z"),) * 2)
    events = [{"type": "open", "title": "Solar"}, {"type": "set", "field": "next_action", "value": "call them"}]
    machine.write_log("solar", *({"ts": "2026-07-23T00:00:00Z", **event} for event in events))
    (machine.home / "kb/docs/handoff").mkdir(parents=True)
    (machine.home / "kb/docs/handoff/lab.md").write_text("The code is in ~/old/lab.\n")
    pushed_repo(machine, "src/lab")
    assert machine.tl("radar", "src", env=NOW).stdout.split("\n") == [
        "First",
        "1. ~/src/orders (main) · 15d AT_RISK · silent",
        "   1 uncommitted file: plan.md",
        f"   git -C {repo} status --short --branch --untracked-files",
        "2. solar · 8d COOLING · declared by solar",
        "   Solar (next: call them)",
        "   threadline show solar",
        "",
        "Drift",
        "  ~/kb/docs/handoff/lab.md:1 · path moved · ~/old/lab is now at ~/src/lab",
        "   make the line: The code is in ~/src/lab.",
        "",
        "2 findings, 1 silent: 2 repositories · 2 worktrees · 1 open thread · 1 pack",
        "",
    ]


def test_json_has_the_promised_keys(machine, repo):
    report = machine.json("radar")
    assert report.keys() >= {"top", "findings", "drift", "skipped", "totals"}
    keys = {"path", "branch", "kind", "evidence", "age_days", "risk", "declared", "first_move"}
    assert report["findings"][0].keys() >= keys


def test_a_narrow_terminal_cuts_no_command_and_obeys_no_name(machine):
    repo = pushed_repo(machine, "src/a  \x1b[2J b")
    (repo / "\x1b]0;title\x07").write_text("x")
    text = machine.tl("radar", env={"COLUMNS": "30"}).stdout
    assert "\x1b" not in text
    assert "title" in machine.run("bash", "-c", text.split("\n")[3]).stdout


def test_the_root_is_the_current_folders_or_the_named_one(machine):
    machine.configure('[roots.job]\nfolders = ["~/acme"]\n')
    (machine.store / "job").mkdir()
    work, own = machine.repo("acme/billing"), machine.repo("src/hobby")

    def swept(*args, **options):
        return [finding["path"] for finding in machine.json("radar", *args, **options)["findings"]]

    assert (swept(), swept(cwd=work), swept("--root", "job")) == ([str(own)], [str(work)], [str(work)])


def test_a_session_that_swept_a_private_folder_cannot_write_to_a_syncable_root_unasked(machine, repo):
    machine.configure('[roots.job]\nfolders = ["~/acme"]\n')
    session = machine.session(repo)
    session.tl("radar", machine.repo("acme/billing"))
    assert "not syncable" in session.tl("note", "what it saw", code=1).stderr


def test_wrong_calls_and_missing_git(machine):
    assert "not a folder" in machine.tl("radar", "nowhere", code=2).stderr
    assert "install git" in machine.tl("radar", env={"PATH": str(machine.home)}, code=1).stderr


def test_each_finding_is_named_once(machine):
    for number in range(6):
        (pushed_repo(machine, f"src/repo{number}") / f"plan{number}.md").write_text("x")
    text = machine.tl("radar", "src").stdout
    assert [text.count(f"plan{number}.md") for number in range(6)] == [1] * 6 and "The rest" in text

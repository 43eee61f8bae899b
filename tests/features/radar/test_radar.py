import json
import os
import time

import pytest

from tests.support.repos import make_stat_dirty, pushed_repo, snapshot, squash, tripwire
from threadline.features.radar.radar import sweep
from threadline.store.roots import Roots
from threadline.text import times
from threadline.text.errors import UsageError


def radar(*folders, root="personal"):
    return sweep(Roots().named(root), [str(folder) for folder in folders])


def ago(days):
    return times.stamp(time.time() - days * times.DAY - 60)


def dirty(repo, days=0):
    (repo / "draft.txt").write_text("x")
    os.utime(repo / "draft.txt", (times.seconds(ago(days)),) * 2)
    return repo


def thread(machine, name, *more, at=None, branch="main", days=1, threads=None):
    events = [{"type": "open", "title": name}, {"type": "set", "field": "next_action", "value": f"finish {name}"}]
    events += [{"type": "bind", "worktree": str(at), "branch": branch}] if at else []
    machine.write_log(name, *({"ts": ago(days), **event} for event in (*events, *more)), threads=threads)


def pack(machine, text, name="docs/handoff/notes.md"):
    (file := machine.home / "kb" / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def landed_branch(machine, repo, name):
    machine.git(repo, "checkout", "-q", "-b", name)
    machine.commit(repo)
    machine.commit(repo)
    squash(machine, repo, name)
    machine.git(repo, "push", "-q")


def rows(report, *keys):
    return [tuple(finding[key] for key in keys) for finding in report["findings"]]


def test_risk_by_age_silent_first_and_five_on_top(machine):
    for days in (6, 7, 13, 14, 29, 30):
        dirty(pushed_repo(machine, f"src/r{days}"), days)
    thread(machine, "named", at=dirty(pushed_repo(machine, "src/named"), 90))
    report = radar()
    assert rows(report, "age_days", "risk", "declared") == [
        (30, "COLD", False),
        (29, "AT_RISK", False),
        (14, "AT_RISK", False),
        (13, "COOLING", False),
        (7, "COOLING", False),
        (6, "ACTIVE", False),
        (90, "COLD", True),
        (1, "ACTIVE", True),
    ]
    assert report["top"] == report["findings"][:5]
    assert report["totals"].items() >= {"repositories": 7, "findings": 8, "silent": 6}.items()


def test_home_is_swept_four_levels_deep_unless_folders_are_given_or_configured(machine):
    near, deep = machine.repo("a/b/c/near"), machine.repo("x/b/c/d/deep")
    assert rows(radar(), "path") == [(str(near),)] and "4 levels" in radar()["notes"][0]
    machine.configure('[radar]\nfolders = ["~/x", "~/unplugged"]\n')
    assert rows(radar(), "path") == [(str(deep),)] and "levels" not in "".join(radar()["notes"])
    assert [each["path"] for each in radar()["skipped"]] == [str(machine.home / "unplugged")]
    (near / "sub").mkdir()
    assert rows(radar("a"), "path") == rows(radar(near / "sub"), "path") == [(str(near),)]
    with pytest.raises(UsageError):
        radar("nowhere")


def test_configured_ignores(machine):
    machine.configure('[radar]\nignore = ["~/src/old", "scratch-*", "*.log"]\n')
    old, _ = machine.repo("src/old/a"), machine.repo("src/scratch-1")
    (pushed_repo(machine, "src/kept") / "debug.log").write_text("x")
    assert rows(radar(), "path") == []
    assert rows(radar(old), "path") == [(str(old),)]


def test_a_thread_declares_its_own_branch_until_it_is_closed(machine):
    repo = pushed_repo(machine, "src/orders")
    for branch in ("other", "fix"):
        machine.git(repo, "checkout", "-q", "-b", branch, "main")
        machine.commit(repo)
    thread(machine, "login", at=repo, branch="fix")
    assert rows(radar(), "kind", "branch", "declared_by") == [
        ("never_pushed", "other", []),
        ("thread", "fix", ["login"]),
        ("never_pushed", "fix", ["login"]),
    ]
    assert len(radar()["top"]) == 2
    thread(machine, "login", {"type": "status", "value": "parked"}, at=repo, branch="fix")
    assert rows(radar(), "branch", "declared") == [("other", False), ("fix", True)]
    thread(machine, "login", {"type": "status", "value": "closed"}, at=repo, branch="fix")
    assert rows(radar(), "declared") == [(False,), (False,)]


def test_unfinished_threads_and_open_items_are_findings_where_git_is_clean(machine):
    repo, elsewhere = pushed_repo(machine, "src/orders"), pushed_repo(machine, "other/solar")
    thread(machine, "login", at=repo, days=15)
    thread(machine, "solar", at=elsewhere, days=2)
    thread(machine, "taxes", {"type": "wait", "kind": "human", "text": "the accountant"}, days=40)
    pack(machine, f"# Orders\nSnapshot: {ago(8)[:10]}\nRepo: ~/src/orders\n\nNext: add rate limits\n")
    ledger = pack(machine, f"| Thread | Last touched |\n|-|-|\n| Roof | {ago(20)[:10]} |\n", "wiki/_threads.md")
    assert rows(radar("src"), "kind", "path", "age_days") == [
        ("thread", None, 40),
        ("pack", str(ledger), 20),
        ("thread", str(repo), 15),
        ("pack", str(repo), 8),
    ]
    assert "waiting for the accountant" in radar()["top"][0]["evidence"]
    assert (radar()["totals"]["threads"], radar()["drift"], radar("src")["notes"]) == (3, [], [])


@pytest.mark.parametrize(
    ("text", "declared"),
    [
        ("It is in ~/src/api.", {"uncommitted"}),
        ("Repo: api\nNext: push spike", {"uncommitted", "never_pushed"}),
        ("Next: the api needs a spike", set()),
        ("It is in ~/src/api-v2.", set()),
        ("- [x] tidy ~/src/api", set()),
    ],
)
def test_what_a_pack_declares(machine, text, declared):
    repo = pushed_repo(machine, "src/api")
    machine.git(repo, "checkout", "-q", "-b", "spike")
    machine.commit(repo)
    machine.git(repo, "checkout", "-q", "main")
    dirty(repo)
    pack(machine, text)
    assert {kind for kind, is_declared in rows(radar(), "kind", "declared") if is_declared} - {"pack"} == declared


def test_packs_can_be_anywhere_and_are_missed_aloud(machine):
    assert "No context packs" in radar()["notes"][-1]
    machine.configure('[radar]\npacks = ["~/kb/**/*.txt"]\nledger = "~/kb/list.md"\n')
    pack(machine, "Next: a", "x/y/one.txt")
    pack(machine, "- b", "list.md")
    os.mkfifo(machine.home / "kb/pipe.txt")
    assert radar()["totals"].items() >= {"packs": 2, "findings": 2, "skipped": 1}.items()


def test_a_packs_drift_comes_with_the_line_that_mends_it(machine):
    repo = pushed_repo(machine, "code/orders")
    pushed_repo(machine, "code/solar")
    landed_branch(machine, repo, "fix/login")
    machine.git(repo, "branch", "fix/not-begun")
    lines = [
        "Repo: ~/code/orders, serving /api/v1",
        "Next: merge fix/login",
        "Next: deploy fix/login",
        "Next: finish fix/not-begun",
        "Next: push the 3 unpushed commits",
        "Blocker: `fix/login` must go first",
        "Next: write ~/code/orders/docs/new.md",
        "See ~/src/solar/README.md",
    ]
    file = pack(machine, "\n".join(lines))
    drift = radar()["drift"]
    assert [(each["line"], each["kind"]) for each in drift] == [
        (2, "done"),
        (5, "done"),
        (6, "gate_cleared"),
        (8, "path_moved"),
    ]
    assert drift[-1]["fix"] == "See ~/code/solar/README.md" and len(radar()["top"]) == 3
    for each in drift:
        lines[each["line"] - 1] = each["fix"]
    file.write_text("\n".join(lines))
    assert (radar()["drift"], len(radar()["findings"])) == ([], 3)


def test_a_threads_drift_comes_with_the_command_that_mends_it(machine):
    repo = pushed_repo(machine, "src/orders")
    landed_branch(machine, repo, "fix/login")
    machine.git(repo, "branch", "not-begun")
    thread(machine, "done", at=repo, branch="fix/login")
    thread(machine, "fresh", at=repo, branch="not-begun")
    thread(machine, "gated", {"type": "block", "text": "needs fix/login"}, at=repo)
    thread(machine, "moved", at=machine.home / "old/solar")
    thread(machine, "on-the-laptop", {"type": "bind", "worktree": "/Users/dev/x", "host": "laptop"})
    pushed_repo(machine, "new place/solar")
    drift = radar()["drift"]
    assert [(each["source"], each["kind"]) for each in drift] == [
        ("done", "done"),
        ("gated", "gate_cleared"),
        ("moved", "path_moved"),
    ]
    for each in drift:
        machine.run("sh", "-c", each["fix"])
    assert radar()["drift"] == []


def test_a_merged_branch_with_uncommitted_files_is_not_done(machine):
    repo = pushed_repo(machine, "src/orders")
    landed_branch(machine, repo, "fix/login")
    machine.git(dirty(repo), "checkout", "-q", "fix/login")
    thread(machine, "login", at=repo, branch="fix/login")
    assert radar()["drift"] == []


def test_nothing_crosses_roots(machine):
    machine.configure('[roots.job]\nfolders = ["~/acme"]\npath = "~/src/hobby/store"\n')
    work, hobby = dirty(pushed_repo(machine, "acme/billing")), dirty(pushed_repo(machine, "src/hobby"))
    machine.git(work, "worktree", "add", "-q", "-b", "invoices", machine.home / "tree")
    dirty(machine.home / "tree")
    thread(machine, "merger", at=work, threads=hobby / "store/threads")
    thread(machine, "garden", at=hobby)
    pack(machine, "Next: layoffs in ~/acme/billing\nNext: invoices in ~/tree\nNext: tulips\n## B\nSee ~/acme/gone")
    pack(machine, "Repo: ~/acme/billing\nNext: copy the layoffs to ~/notes.txt", "docs/handoff/more.md")
    personal, job = radar(), radar(root="job")
    for report in (personal, radar(machine.home)):
        assert not [word for word in ("acme", "merger", "layoffs", "invoices", "job") if word in json.dumps(report)]
    assert not [word for word in ("hobby", "garden", "tulips") if word in json.dumps(job)]
    assert (personal["totals"]["findings"], personal["totals"]["repositories"], job["totals"]["findings"]) == (3, 1, 6)
    named = json.dumps(radar(work))
    assert "draft.txt" in named and "merger" not in named


@pytest.fixture
def troubled(machine):
    """Every kind of finding, under names that a shell would misread."""
    folder = """src/it's a "$(touch x)" dir"""
    repo = pushed_repo(machine, f"{folder}/orders")
    machine.commit(repo, ".gitattributes", "* filter=x diff=x\n")
    landed_branch(machine, repo, "landed")
    for branch in ("+fix;'a'", "diverged", "conflict"):
        machine.git(repo, "checkout", "-q", "-b", branch, "origin/main")
        machine.commit(repo)
    machine.git(repo, "push", "-q", "origin", "conflict:diverged")
    machine.git(repo, "config", "remote.origin.push", "+refs/heads/*:refs/heads/forced/*")
    (repo / "work.txt").write_text("stashed")
    machine.git(repo, "stash", "-q")
    machine.git(repo, "merge", "diverged", code=1)
    machine.git(repo, "worktree", "add", "-q", "--detach", ".claude/worktrees/a b")
    machine.commit(repo / ".claude/worktrees/a b")
    dirty(repo / ".claude/worktrees/a b")
    machine.repo(f"{folder}/local\nonly")
    thread(machine, "a thread's name", at=repo, branch="landed")
    pack(machine, 'Next: say "it\'s $HOME"')
    return repo


def test_it_changes_no_byte_and_runs_no_configured_program(machine, troubled):
    program, mark = tripwire(machine)
    keys = "core.fsmonitor core.pager core.sshCommand filter.x.clean diff.x.textconv diff.external gpg.program"
    for key in keys.split():
        machine.git(troubled, "config", key, program)
    machine.git(troubled, "config", "log.showSignature", "true")
    make_stat_dirty(troubled / "README.md")
    before = snapshot(machine.home / "src"), snapshot(machine.home / ".remotes")
    kinds = "agent_worktree detached never_pushed no_remote pack paused_merge stash thread uncommitted unpushed"
    assert {kind for (kind,) in rows(radar(), "kind")} == set(kinds.split())
    assert (snapshot(machine.home / "src"), snapshot(machine.home / ".remotes")) == before
    assert not mark.exists()


def test_first_moves_can_be_pasted_and_destroy_nothing(machine, troubled):
    def state():
        refs = [machine.git(troubled, *ask.split()) for ask in ("for-each-ref", "ls-remote origin", "stash list")]
        work = {path: data for path, (_, data) in snapshot(troubled.parent).items() if ".git" not in path.parts}
        return set("\n".join(refs).split("\n")), work, machine.git(troubled, "status", "--porcelain")

    refs, *files = state()
    for (move,) in rows(radar(), "first_move"):
        assert move.isprintable()
        machine.run("bash", "-c", move)
    refs_after, *files_after = state()
    assert refs < refs_after and files == files_after and not (machine.home / "x").exists()
    assert any(ref.endswith("\trefs/heads/+fix;'a'") and " commit" not in ref for ref in refs_after)
    assert len(list(machine.home.glob("*.bundle"))) == 1
    assert "detached" not in json.dumps(rows(radar(), "kind"))


def test_a_thread_made_by_the_tool_is_found_again_after_its_repository_is_renamed(machine):
    repo = pushed_repo(machine, "src/orders")
    machine.git(repo, "checkout", "-q", "-b", "fix/login")
    machine.commit(repo)
    machine.tl("set", "next_action", "check the logins", cwd=repo)
    moved = repo.rename(machine.home / "src/shop")
    report = radar()
    assert sorted(rows(report, "kind", "declared")) == [("never_pushed", True), ("thread", True)]
    assert [each["evidence"] for each in report["drift"]] == [f"{repo} is now at {moved}"]
    machine.run("sh", "-c", report["drift"][0]["fix"])
    assert radar()["drift"] == []


def test_a_branch_that_was_merged_and_deleted_is_done(machine):
    repo = pushed_repo(machine, "src/orders")
    machine.git(repo, "checkout", "-q", "-b", "fix/login")
    machine.commit(repo)
    machine.tl("set", "next_action", "check the logins", cwd=repo)
    for command in ("checkout main", "merge --no-ff --no-edit fix/login", "push", "branch -d fix/login"):
        machine.git(repo, *command.split())
    assert [each["kind"] for each in radar()["drift"]] == ["done"]


def test_an_item_is_not_checked_against_a_guessed_repository(machine):
    pushed_repo(machine, "src/orders")
    machine.commit(pushed_repo(machine, "src/solar"))
    file = pack(machine, "The code is in ~/src/orders and ~/src/solar.\nNext: push the unpushed commit")
    assert (radar()["drift"], dict(rows(radar(), "kind", "path"))["pack"]) == ([], str(file))

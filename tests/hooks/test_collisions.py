from tests.support.checks import working, worktree


def test_the_first_edit_of_a_file_that_another_open_thread_is_changing_says_so_once(machine, repo):
    first = working(machine, repo, "Fix the login", "login.py", "shared.py")
    (thread,) = machine.thread_ids()
    second = working(machine, worktree(machine, repo, "fix/export", "main"), "Fix the export", "export.py")
    (line,) = second.edit("shared.py").context.splitlines()
    assert all(part in line for part in ("shared.py", str(repo), "fix/login", thread))
    assert second.edit("shared.py").context == second.edit("other.py").context == ""
    assert working(machine, machine.repo("src/billing"), "Fix the tax", "tax.py").edit("login.py").context == ""
    assert working(machine, repo, "go on").edit("login.py").context == ""
    first.tl("close")
    assert second.edit("login.py").context == ""

from tests.support.checks import next_brief, working


def test_importing_a_threads_own_handoff_file_changes_it_only_once_that_is_edited(machine, repo):
    session = working(machine, repo, "Add cursor paging to orders", "paging.py")
    session.stop("Paging is in. Still to do:\n- write the index")
    session.end()
    machine.tl("export", "-o", "HANDOFF.md", cwd=repo)
    before = next_brief(machine, repo)
    machine.tl("import", "HANDOFF.md", cwd=repo)
    assert next_brief(machine, repo) == before
    file = repo / "HANDOFF.md"
    file.write_text(file.read_text().replace("write the index", "drop the offset"))
    machine.tl("import", "HANDOFF.md", cwd=repo)
    assert "drop the offset" in next_brief(machine, repo) and len(machine.thread_ids()) == 1

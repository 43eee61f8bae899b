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


def imported(machine, repo, text):
    (repo / "HANDOFF.md").write_text(text)
    return machine.json("import", "HANDOFF.md", cwd=repo)["threads"][0]["id"]


def test_on_main_a_handoff_file_about_other_work_is_another_thread(machine):
    repo = machine.repo("src/shop")
    cart = imported(machine, repo, "# Cart rewrite\n## Next\n- port the coupons\n- add the tax line\n")
    search = imported(machine, repo, "# Search rewrite\n## Next\n- index the titles\n")
    assert search != cart and machine.json("show", cart)["title"] == "Cart rewrite"
    assert imported(machine, repo, "# Search rewrite\n## Next\n- rank the results\n") == search
    assert imported(machine, repo, "# The cart, day 2\n## Next\n- add the tax line\n") == cart


def test_the_handoff_files_of_two_repositories_are_two_threads(machine):
    shop = imported(machine, machine.repo("src/shop"), "# Handoff\n## Next\n- port the coupons\n")
    assert imported(machine, machine.repo("src/blog"), "# Handoff\n## Next\n- add a feed\n") != shop

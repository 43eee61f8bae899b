from threadline.features.radar.findings import Finding, top


def finding(path, branch, kind):
    return Finding(path, branch, kind, kind, None, "")


def test_the_top_five_are_five_different_things():
    one_checkout = [finding("/a", "x", kind) for kind in ("uncommitted", "never_pushed", "stash")]
    its_branches = [finding("/a", branch, "never_pushed") for branch in "pqrs"]
    others = [finding(path, "main", "unpushed") for path in ("/b", "/c", "/d")]
    assert top([*one_checkout, *its_branches, *others]) == [one_checkout[0], its_branches[0], *others]

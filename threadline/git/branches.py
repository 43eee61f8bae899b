"""How a branch relates to the default branch and to other branches."""

from functools import lru_cache

from threadline.git import run
from threadline.git.place import Place
from threadline.system import files

_MOST_COMMITS = 500


def own_commits(place: Place, until: str = "") -> list[str]:
    """The commits of this checkout that no default branch has, newest first; or those of its branch `until` a time."""
    tip = f"refs/heads/{place.branch}" if until else "HEAD"
    return (place.ask("rev-list", *_until(until), *_beyond_defaults(place, tip)) or "").split()


def own_files(place: Place, until: str = "") -> set[str]:
    """The files that the branch's own commits change."""
    return _files_changed(place, [*_until(until), *_beyond_defaults(place, f"refs/heads/{place.branch}")])


def files_changed_on_defaults(place: Place, since: str, until: str = "") -> set[str]:
    """The files that commits on the default branches have changed since this time."""
    options = ["--ignore-missing", f"--max-count={_MOST_COMMITS}", f"--since={since}", *_until(until)]
    return _files_changed(place, [*options, *_defaults(place), "--"])


def files_of_commit(place: Place, commit: str) -> set[str]:
    """The files that one commit changed. Of a merge, those that differ from every parent."""
    return _files_changed(place, ["--max-count=1", "--cc", commit, "--"])


def _files_changed(place: Place, commits: list[str]) -> set[str]:
    return set((place.ask("log", "--format=", "--name-only", "-z", *commits) or "").split("\0")) - {""}


def _until(time: str) -> list[str]:
    return [f"--until={time}"] if time else []


def _defaults(place: Place) -> list[str]:
    return [ref for name in sorted(place.default_names) for ref in (f"refs/heads/{name}", f"--remotes=*/{name}")]


def _beyond_defaults(place: Place, tip: str) -> list[str]:
    return ["--ignore-missing", f"--max-count={_MOST_COMMITS}", tip, "--not", *_defaults(place), "--"]


def stacked_on(place: Place) -> tuple[list[str], list[str]]:
    """The other branches that share unmerged commits with this one: those wholly in it, nearest first, and all."""
    if not (own := own_commits(place)):
        return [], []
    listing = place.ask(
        "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "--contains", own[-1], "refs/heads"
    )
    tips = {name: tip for tip, name in (line.split(" ", 1) for line in (listing or "").splitlines())}
    tips.pop(place.branch or "", None)
    return sorted((name for name in tips if tips[name] in own), key=lambda name: own.index(tips[name])), list(tips)


def has_commit(place: Place, commit: str) -> bool:
    return is_hash(commit) and place.ask("cat-file", "-e", f"{commit}^{{commit}}") is not None


def head_contains(place: Place, commit: str) -> bool:
    return is_hash(commit) and place.ask("merge-base", "--is-ancestor", commit, "HEAD") is not None


def is_ancestor(place: Place, commit: str, of: str) -> bool:
    return is_hash(commit) and is_hash(of) and place.ask("merge-base", "--is-ancestor", commit, of) is not None


def tip(place: Place, ref: str = "") -> str | None:
    """The commit of `ref`; by default of the place's branch, also while a rebase of it is paused."""
    ref = ref or (f"refs/heads/{place.branch}" if place.branch else "HEAD")
    if place.checkout and place.branch and ref == f"refs/heads/{place.branch}":
        loose = files.read_text(f"{place.checkout.common}/{ref}").strip()
        if is_hash(loose):
            return loose
    if run.is_asking_once() and ref.startswith("refs/heads/"):  # one listing serves every branch
        return _tips_in(place.ask("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads") or "").get(ref)
    return place.ask("rev-parse", "--verify", "-q", f"{ref}^{{commit}}")


@lru_cache(maxsize=64)
def _tips_in(listing: str) -> dict[str, str]:
    return dict(line.partition(" ")[::2] for line in listing.split("\n"))


def is_hash(text: str) -> bool:
    """What comes from a log is never handed to git unchecked."""
    return len(text) >= 7 and not text.strip("0123456789abcdef")

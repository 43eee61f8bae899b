"""What of a checkout is on a remote, as far as the last fetch or push showed."""

from threadline.git import branches
from threadline.git.place import Place
from threadline.text import remotes

_MOST_SUBJECTS = 200


class Pushed:
    """A commit that a remote holds. `repo` is `host/owner/name`, and `branch` is its name there."""

    def __init__(self, repo: str, branch: str, commit: str) -> None:
        self.repo = repo
        self.branch = branch
        self.commit = commit


def last_pushed(place: Place, commit: str, branch: str | None) -> Pushed | None:
    """The newest of `commit` and its ancestors that is on a remote which someone else could reach."""
    if not branches.has_commit(place, commit):
        return None
    found = []
    for remote in sorted((place.ask("remote") or "").split(), key=lambda name: name != "origin"):
        url = place.ask("config", "--get", f"remote.{remote}.url") or ""
        if not url or remotes.is_local(url) or not (base := _base(place, commit, remote)):
            continue
        prefix = f"refs/remotes/{remote}/"
        holders = (place.ask("for-each-ref", "--format=%(refname)", "--contains", base, prefix) or "").split()
        names = [name.removeprefix(prefix) for name in holders if name != f"{prefix}HEAD"]
        own = next((name for name in (branch, place.upstream if branch == place.branch else None) if name in names), "")
        found.append(Pushed(remotes.remote_name(url), own or "", base))
    return max(found, key=lambda each: (each.commit.startswith(commit), bool(each.branch)), default=None)


def _base(place: Place, commit: str, remote: str) -> str | None:
    ahead = place.ask("rev-list", "--first-parent", commit, "--not", f"--remotes={remote}", "--")
    if ahead is None:
        return None
    return branches.tip(place, f"{ahead.split()[-1]}^" if ahead else commit)


def unpushed_subjects(place: Place, commit: str) -> list[str]:
    """Oldest first."""
    options = (f"--max-count={_MOST_SUBJECTS}", "--reverse", "--format=%s")
    listing = place.ask("log", *options, commit, "--not", "--remotes", "--") if branches.is_hash(commit) else None
    return (listing or "").splitlines()


def files_alike(place: Place, pushed: str, commit: str, paths: list[str]) -> set[str]:
    """The paths that the pushed commit holds, and that `commit` has not changed since."""

    def listed(tree: str) -> set[str]:
        return set(
            (place.ask("--literal-pathspecs", "ls-tree", "-z", "--full-tree", tree, "--", *paths) or "").split("\0")
        )

    return {entry.partition("\t")[2] for entry in listed(pushed) & listed(commit) if entry} if paths else set()

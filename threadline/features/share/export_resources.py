"""What a thread rests on, each thing with its reach: its links, its places in git, and its sessions."""

import os
from typing import Any
from urllib.parse import quote

from threadline.events.schema import Event, LinkFacts
from threadline.features.share import transcripts
from threadline.features.share.exchange import Resource
from threadline.git import branches, pushed, run, status
from threadline.git.layout import DEFAULT_NAMES
from threadline.git.place import Place, locate
from threadline.system import paths
from threadline.text import remotes, resources, urls
from threadline.text.kinds import REACHES
from threadline.text.known_clients import client_label
from threadline.text.strings import count, valid_unicode
from threadline.threads.completion import distinct
from threadline.threads.projection import places
from threadline.threads.thread import SessionRecord, Thread

_KINDS = ("pr", "ticket", "message", "page", "artifact", "file", "folder", "branch", "code", "memory", "link")
_MOST_FILES, _MOST_SESSIONS, _MOST_NAMED = 25, 10, 8


def resources_of(thread: Thread, present: Thread) -> list[Resource]:
    """`thread` may be an earlier version of `present`. What has since been marked private is private there too."""
    latest = {resources.identity(link["ref"]): link for link in present.links.values()}
    found = []
    for link in distinct(thread.links.values()):
        reaches = {_reach(link), _reach(latest.get(resources.identity(link["ref"]), link))}
        found.append(_linked(thread, link, "private" if "private" in reaches else _reach(link)))
    linked = {each.ref["path"] for each in found if "path" in each.ref}
    for at, place in enumerate(reversed(places(thread))):
        of_place = _of_place(thread, place, is_present=thread is present, is_main=at == 0)
        found += [each for each in of_place if each.kind != "code" or each.ref.get("path") not in linked]
    return found + [_session(session) for session in list(thread.sessions.values())[-_MOST_SESSIONS:]]


def unlinked_prs(thread: Thread, history: list[Event]) -> list[Resource]:
    """The PRs that its sessions opened before those became links. One whose link was undone is not among them."""
    linked = {resources.identity(str(event.get("ref"))) for event in history if event["type"] == "link"}
    prs = [resources.resource(url) for url in thread.prs if resources.identity(url) not in linked]
    return [
        Resource("pr", f"{pr.repo.partition('/')[2]}#{pr.number}", "git", {"url": pr.ref})
        for pr in prs
        if pr.kind == "pr" and pr.repo
    ]


def private_since(thread: Thread, present: Thread) -> list[Resource]:
    """What was linked as private after that version. Its texts may name it already."""
    then = set(map(resources.identity, thread.links))
    later = (link for link in distinct(present.links.values()) if resources.identity(link["ref"]) not in then)
    return [_linked(present, link, "private") for link in later if _reach(link) == "private"]


def _reach(link: LinkFacts) -> str:
    reach = link.get("reach", "").strip().lower()
    if link.get("service") == "slack" and reach == "mcp" and not link.get("reach_from"):
        return "private"  # earlier releases stored this guess for every channel
    return reach if reach in REACHES else "private"


def _linked(thread: Thread, link: LinkFacts, reach: str) -> Resource:
    target, kind = link["ref"], link.get("kind", "").lower()
    known = resources.resource(target)
    kind = "message" if known.kind == "message" else kind if kind in _KINDS else "link"
    kind = {("page", "restricted"): "artifact", ("page", "public"): "link"}.get((kind, reach), kind)
    source = link.get("service") or known.service
    ref: dict[str, Any] = {
        "source": source if isinstance(source, str) else None,
        "key": known.key,
        "state": link.get("status"),
    }
    title = target
    if known.reach == "local" and not link.get("imported") and (target[:1] in "/~" or kind in ("file", "folder")):
        worktree = next((place["worktree"] for place in reversed(places(thread))), "/")
        path = os.path.normpath(os.path.join(worktree, os.path.expanduser(known.ref.replace("\0", ""))))
        ref["path"], title = path, os.path.basename(path) if os.path.dirname(path) not in ("/home", "/Users") else path
        kind = "folder" if os.path.isdir(path) else "memory" if is_memory(path) else "file"
        if reach in ("local", "git") and kind == "file" and (url := _permalink_of(path)):
            kind, reach, ref["url"] = "code", "git", url
        elif reach != "private":
            reach = "local"
    elif "://" in known.ref:
        ref["url"] = known.ref if urls.is_web(known.ref) else target
        title = known.key or (
            f"{known.repo.partition('/')[2]}#{known.number}" if known.repo and known.number else ref["url"]
        )
        title = ref["url"] if reach == "local" else title
    by = "agent" if link.get("by") == "agent" and link.get("summary") else ""
    said = {name: value for name, value in ref.items() if value}
    return Resource(kind, link.get("title") or title, reach, said, link.get("summary", ""), by, link)


def is_memory(path: str) -> bool:
    return paths.contains(paths.claude_home(), path) and (os.path.basename(os.path.dirname(path)) == "memory")


def _permalink_of(path: str) -> str:
    """For a file that is on a remote just as it is here."""
    place = locate(os.path.dirname(path))
    tip = branches.tip(place) if place.checkout else None
    if not tip or not (there := pushed.last_pushed(place, tip, place.branch)):
        return ""
    name = os.path.relpath(os.path.realpath(path), place.folder)
    is_same = pushed.files_alike(place, there.commit, tip, [name]) and name not in _changed(place)
    return permalink(there.repo, there.commit, name) if is_same else ""


def _changed(place: Place) -> list[str]:
    try:
        return found.changed if (found := status.status(place.folder)) else []
    except run.GitUnavailable:
        return []


def _of_place(thread: Thread, facts: dict[str, Any], *, is_present: bool, is_main: bool) -> list[Resource]:
    worktree, branch, repo = facts["worktree"].replace("\0", ""), facts["branch"], facts["repo"] or ""
    place = locate(worktree)
    is_here = bool(place.checkout) and os.path.isabs(worktree) and (not repo or repo in place.repos)
    commit = facts["commit"] if branches.is_hash(facts["commit"] or "") else ""
    has_site = "/" in repo and not repo.startswith(("/", "commit:")) and not remotes.is_local(f"https://{repo}")
    changed, subjects, there = [], [], None
    if is_here:
        if is_present or not commit:
            commit = branches.tip(place, f"refs/heads/{branch}" if branch else "HEAD") or commit
        there = pushed.last_pushed(place, commit, branch)
        if there and there.branch not in _branch_names(thread):
            there = pushed.Pushed(there.repo, "", there.commit)
        subjects = pushed.unpushed_subjects(place, commit)
        changed = _changed(place) if is_present and place.branch == branch else []
    elif has_site and commit and facts["unpushed"] == 0:  # as the machine that has the checkout saw it
        there = pushed.Pushed(repo, "", commit)
    found = []
    if there and (url := permalink(there.repo, there.commit)):
        ref = {"url": url, "git": f"https://{there.repo}.git", "repo": there.repo.partition("/")[2]}
        ref |= {"commit": there.commit} | ({"branch": there.branch} if there.branch else {})
        found.append(Resource("branch", f"{there.branch or ref['repo']} at {there.commit[:7]}", "git", ref))
        names = [
            each.removeprefix(f"{worktree}/") for each in thread.files if is_main or each.startswith(f"{worktree}/")
        ]
        names = [name for name in names if name[:1] not in "/" and ".." not in name and "\0" not in name][-_MOST_FILES:]
        for name in sorted(pushed.files_alike(place, there.commit, commit, names) - set(changed)) if is_here else ():
            file_ref = {"url": permalink(there.repo, there.commit, name), "commit": there.commit}
            found.append(Resource("code", valid_unicode(name), "git", file_ref | {"path": f"{worktree}/{name}"}))
    unpushed, dirty = (len(subjects), len(changed)) if is_here else (facts["unpushed"] or 0, facts["dirty"] or 0)
    if unpushed or dirty:
        # git also has what was redacted, or done in a session that was off or private. That is only counted.
        own_subjects = {own.partition(" ")[2] for own in thread.commits}
        own_files = thread.files_relative_to(worktree)
        parts = [
            _listing(unpushed, "unpushed commit", [each for each in subjects[::-1] if each in own_subjects], "; "),
            _listing(dirty, "uncommitted file", [each for each in changed if each in own_files], ", "),
        ]
        title = f"Changes on {branch}" if branch else "Changes"
        found.append(Resource("change", title, "local", {"path": worktree}, " ".join(filter(None, parts))))
    what = f"A checkout of {repo if has_site else 'a repository'}" if branch or commit else "A folder outside git"
    summary = f"{what}, on the branch {branch}." if branch else f"{what}."
    ref = {"path": worktree}
    if repo and branch:  # a remote on this disk goes by its folder's name
        ref |= {"repo": os.path.basename(repo) if repo.startswith("/") else repo, "branch": branch}
    return [*found, Resource("folder", "Working folder", "local", ref, summary)]


def _branch_names(thread: Thread) -> set[str]:
    """Those that the log has, and those of default branches."""
    binds = thread.places.values()
    return {*DEFAULT_NAMES, *(bind.get("branch", "") for bind in binds), *(bind.get("upstream", "") for bind in binds)}


def _listing(number: int, noun: str, names: list[str], between: str) -> str:
    names = names[:_MOST_NAMED]
    more = f"{between}and {number - len(names)} more" if number > len(names) else ""
    listed = f": {valid_unicode(between.join(names))}{more}" if names else ""
    return f"{count(number, noun)}{listed}." if number else ""


def _session(session: SessionRecord) -> Resource:
    path = transcripts.path_of(session)
    client = client_label(session.get("client", "")) or "Agent"
    title = f"{client} session of {session['started'][:10]}, {session['started'][11:16]} UTC"
    return Resource("session", title, "local", {"path": path} if path else {}, session=session["id"])


def permalink(repo: str, commit: str, path: str = "") -> str:
    """The web address of a commit or a file. A company's own forge is taken to spell addresses as GitHub does."""
    host = repo.partition("/")[0]  # of host/owner/name
    if "." not in host:  # an alias from someone's ssh config
        return ""
    site, path = f"https://{quote(repo)}", quote(path, errors="replace")
    if host == "dev.azure.com":
        project, _, name = site.rpartition("/")
        return f"{project}/_git/{name}?version=GC{commit}" + (f"&path=/{path}" if path else "")
    view = "blob" if path else "tree"
    view = f"-/{view}" if "gitlab" in host else "src" if "bitbucket" in host else view
    view = "src/commit" if host == "codeberg.org" or "gitea" in host else view
    return f"{site}/{view}/{commit}/{path}".rstrip("/")

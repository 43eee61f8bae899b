"""Addresses of a commit, or of a file at one, on the repository's web site."""

from urllib.parse import quote


def permalink(repo: str, commit: str, path: str = "") -> str:
    """`repo` is `host/owner/name`. A company's own forge is taken to spell addresses as GitHub does."""
    host = repo.partition("/")[0]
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

"""One name for a remote repository, however its URL is spelled."""

_SAME_HOST = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com", "ssh.dev.azure.com": "dev.azure.com"}


def is_local(url: str) -> bool:
    return url.startswith("file://") or ":" not in url.partition("/")[0]


def may_name_an_alias(url: str, host: str) -> bool:
    is_ssh = not is_local(url) and ("://" not in url or "ssh" in url.partition("://")[0])
    return is_ssh and host not in ("github.com", "gitlab.com", "bitbucket.org", "dev.azure.com", "codeberg.org")


def remote_name(url: str) -> str:
    """`host/owner/repo`, with no scheme, credentials or port. A local remote's name is its path."""
    url = url.strip().rstrip("/").removesuffix(".git").rstrip("/")
    if is_local(url):
        return url.removeprefix("file://")
    if "://" in url:
        host, _, path = url.partition("://")[2].rpartition("@")[2].partition("/")
        host = host.partition(":")[0]
    else:
        host, _, path = url.partition(":")
        host = host.rpartition("@")[2]
    host = host.lower().removeprefix("www.")
    host = _SAME_HOST.get(host, host)
    path = path.strip("/").lower()
    if host == "dev.azure.com":
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return f"{host}/{path}"

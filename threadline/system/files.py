"""Private folders, atomic writes, and reads that cannot hang."""

import contextlib
import errno
import fcntl
import os
import stat
from collections.abc import Iterable


def make_folder(path: str) -> None:
    """Create `path` and its missing parents, each private to the user."""
    if os.path.isdir(path):
        return
    make_folder(os.path.dirname(os.path.abspath(path)))
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        if not os.path.isdir(path):
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), path) from None


def open_regular(path: str) -> int:
    """A descriptor for reading. A FIFO, device or folder raises OSError instead of blocking."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "not a regular file", path)
    return descriptor


def read(path: str, limit: int = -1) -> bytes:
    with open(open_regular(path), "rb") as file:
        return file.read(limit)


def read_at_most(path: str, limit: int) -> bytes:
    """As `read`, in the fewest system calls, for the many small files that an index holds."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        return os.read(descriptor, min(limit, os.fstat(descriptor).st_size))
    finally:
        os.close(descriptor)


def read_text(path: str, limit: int = 1 << 20) -> str:
    """The start of a small file as text, or nothing when it cannot be read."""
    try:
        return os.fsdecode(read(path, limit))
    except (OSError, ValueError):
        return ""


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def replace(
    path: str, data: bytes | Iterable[bytes], *, durable: bool = False, mode: int = 0o600, in_new_folder: bool = True
) -> None:
    """Readers see the old content or the new, never a part. `durable` also survives a power cut."""
    folder = os.path.dirname(os.path.abspath(path))
    if in_new_folder:
        make_folder(folder)
    temporary = os.path.join(folder, f".{os.urandom(6).hex()}.tmp")
    try:
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        try:
            for chunk in [data] if isinstance(data, bytes) else data:
                write_all(descriptor, chunk)
            if durable:
                flush(descriptor)
        finally:
            os.close(descriptor)
        os.replace(temporary, path)
    except BaseException:
        remove(temporary)
        raise
    if durable:
        sync_folder(folder)


def flush(descriptor: int) -> None:
    """Put what was written on the disk. On macOS, fsync leaves it in the drive's own cache."""
    if full_sync := getattr(fcntl, "F_FULLFSYNC", None):
        try:
            fcntl.fcntl(descriptor, full_sync)
            return
        except OSError:
            pass  # network disks do not offer it
    os.fsync(descriptor)


def sync_folder(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        flush(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some mounts cannot sync a folder
            raise
    finally:
        os.close(descriptor)


def remove(path: str) -> None:
    """Remove a file that nothing depends on, if that is possible."""
    with contextlib.suppress(OSError):
        os.unlink(path)


def remove_if_empty(folder: str) -> None:
    with contextlib.suppress(OSError):
        os.rmdir(folder)


def remove_abandoned(folder: str, older_than: float) -> None:
    """Remove, at any depth, the temporary files of `replace` calls that were killed."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        for name in names:
            try:
                if is_temporary(name) and os.stat(f"{parent}/{name}").st_mtime < older_than:
                    remove(f"{parent}/{name}")
            except OSError:
                continue


def is_temporary(name: str) -> bool:
    return len(name) == len(".0123456789ab.tmp") and name[0] == "." and name.endswith(".tmp")


def modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0


def names_in(folder: str) -> list[str]:
    """A folder's listing; nothing when there is no such folder."""
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []

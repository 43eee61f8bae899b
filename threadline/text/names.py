"""Thread ids: making one from a title, shortening one for a view, and finding one from what was typed."""

from threadline.text.strings import MASK, excerpt

_SLUG_LENGTH = 32
_TITLE_LENGTH = 72
_LONGEST_NAME = 255
_SUFFIX_LENGTH = len("-k3f9")


def title_from(text: str) -> str:
    """A title for work that nobody named: the first line of what was written."""
    return excerpt(next((line for line in text.splitlines() if line.strip()), ""), _TITLE_LENGTH)


def of_repository(path: str) -> str:
    """The name in a clone's path or a remote's. A bare clone may hide in its project's folder, as `app/.bare`."""
    return path.rstrip("/").removesuffix("/.bare").removesuffix(".git").rstrip("/").rpartition("/")[2]


def stem_for(title: str) -> str:
    """The start of a new thread's id. Ids are listed everywhere, so it holds no word that could be a secret."""
    from threadline.text.secrets import scrub_strictly

    return slug(scrub_strictly(title)[0].replace(MASK, " "))


def slug(title: str) -> str:
    """Lower-case words joined by dashes. Letters of any script stay; Latin ones lose their accents."""
    import unicodedata

    letters = []
    for letter in unicodedata.normalize("NFC", title[:400]).casefold():
        base = unicodedata.normalize("NFKD", letter)[0]
        if base.isascii():
            letters.append(base if base.isalnum() else "" if base == "'" else " ")
        else:
            letters.append(letter if unicodedata.category(letter)[0] in "LMN" else " ")
    words = [word for word in "".join(letters).split() if any(map(str.isalnum, word))] or ["thread"]
    text = words[0][:_SLUG_LENGTH]
    for word in words[1:]:
        if len(text) + 1 + len(word) > _SLUG_LENGTH:
            break
        text += "-" + word
    return text


def can_be_id(text: str) -> bool:
    """Whether it could be a folder's own name, and so cannot lead anywhere else."""
    return text not in ("", ".", "..") and "/" not in text and "\0" not in text and len(text) <= _LONGEST_NAME


def stem(thread_id: str) -> str:
    """The id without the suffix that the tool gave it."""
    suffix = thread_id[-_SUFFIX_LENGTH:]
    ours = len(thread_id) > _SUFFIX_LENGTH and suffix[0] == "-" and suffix[1].isalpha() and suffix[2].isdigit()
    return thread_id[:-_SUFFIX_LENGTH] if ours and suffix[1:].isalnum() else thread_id


def folded(name: str) -> str:
    """The name as it is compared when letter case, and how its accents are encoded, do not matter."""
    if name.isascii():
        return name.lower()
    import unicodedata

    return unicodedata.normalize("NFC", name).casefold()


def matching(typed: str, ids: list[str]) -> list[str]:
    """The ids that `typed` can mean: itself, else those with this stem, else those with this prefix."""
    if typed in ids:
        return [typed]
    found = [thread_id for thread_id in ids if thread_id.startswith(typed)]
    if not found:
        found = [thread_id for thread_id in ids if folded(thread_id).startswith(folded(typed))]
    return sorted([thread_id for thread_id in found if stem(thread_id) == typed] or found) if typed else []


def shortened(wanted: list[str], ids: list[str]) -> dict[str, str]:
    """Each wanted id without its suffix, where that still names it alone."""
    stems = {stem(thread_id) for thread_id in wanted}
    uses = dict.fromkeys(stems, 0)
    for thread_id in ids:
        for name in (thread_id, thread_id[:-_SUFFIX_LENGTH]):
            if name in stems:
                uses[name] += 1
    return {thread_id: stem(thread_id) if uses[stem(thread_id)] == 1 else thread_id for thread_id in wanted}

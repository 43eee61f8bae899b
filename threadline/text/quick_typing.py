"""Names for annotations, without `typing` and `collections`, whose imports a hook cannot afford."""

__all__ = ["Any", "BinaryIO", "Callable", "Final", "Iterable", "Iterator", "Mapping", "Self", "Sequence", "Unpack"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any, BinaryIO, Final, Self, Unpack
else:
    from _collections_abc import Callable, Iterable, Iterator, Mapping, Sequence  # `os` has loaded it

    Any = BinaryIO = Final = Self = Unpack = object

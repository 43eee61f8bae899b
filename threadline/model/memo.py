"""`functools.cached_property` and `lru_cache` for what hooks import: functools costs a quarter of a floor."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from functools import cached_property, lru_cache
else:
    from _functools import _lru_cache_wrapper

    class cached_property:
        def __init__(self, compute):
            self.compute = compute

        def __get__(self, instance, owner):
            if instance is None:
                return self
            value = vars(instance)[self.compute.__name__] = self.compute(instance)
            return value

    def lru_cache(maxsize):
        return lambda function: _lru_cache_wrapper(function, maxsize, False, lambda *counts: counts)


__all__ = ["cached_property", "lru_cache"]

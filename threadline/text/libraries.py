"""Libraries that only make a result faster or neater, for code that hooks and the plugin run too."""

import sys
from typing import Any


def optional(name: str) -> Any:
    """The module, or None where it is not installed."""
    if sys.flags.no_site and "site" not in sys.modules:  # a hook starts without site-packages on its path
        import site

        site.main()
    try:
        return __import__(name)
    except ImportError:
        return None

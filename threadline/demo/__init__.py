"""`threadline demo`. It needs no library, so that `python3 -m threadline.demo` runs in a fresh clone."""

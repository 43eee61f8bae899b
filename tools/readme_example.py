"""Writes the demo's output into the README, as its second block: python3 tools/readme_example.py"""

import re
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]


def main() -> None:
    printed = subprocess.check_output([sys.executable, "-m", "threadline.demo"], cwd=PROJECT, encoding="utf-8")
    example = re.sub(r"(?<=-resumable)-\w{4}\b", "-k3f9", printed)
    readme = PROJECT / "README.md"
    text = readme.read_text(encoding="utf-8")
    start, end = list(re.finditer(r"(?s)```\w*\n(.*?)```", text))[1].span(1)
    readme.write_text(text[:start] + example + text[end:], encoding="utf-8")


if __name__ == "__main__":
    main()

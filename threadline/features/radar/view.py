"""The radar's report as text. Commands and lines to paste are never cut to the width."""

from typing import Any

from threadline.render.style import Style, one_line, pad, visible, width_of
from threadline.text.strings import count

Row = dict[str, Any]

_RISK_COLOURS = {"ACTIVE": "green", "COOLING": "yellow", "AT_RISK": "red", "COLD": "cyan"}
_WIDEST_PLACE = 44


def radar_text(report: dict[str, Any], style: Style, home: str = "") -> str:
    """`report` is what `radar.sweep` returns. Outside commands, `home` is written as ~."""
    view = _View(style, home)
    # Each stands once: a thread that has drifted is named with its mend.
    drifted = [[drift["source"]] for drift in report["drift"]]
    rest = [each for each in report["findings"] if each not in report["top"]]
    rest = [each for each in rest if each["kind"] != "thread" or each["declared_by"] not in drifted]
    parts = [
        view.titled("First", [line for each in enumerate(report["top"], 1) for line in view.top(*each)]),
        view.titled("The rest", view.table(rest)),
        view.titled("Drift", [line for drift in report["drift"] for line in view.drift(drift)]),
        view.titled("Skipped, so not known to be clean", [view.skipped(each) for each in report["skipped"]]),
        [style.paint(_summary(report["totals"]), "bold"), *(style.paint(one_line(n), "dim") for n in report["notes"])],
    ]
    return "\n\n".join("\n".join(part) for part in parts if part)


def _summary(totals: dict[str, int]) -> str:
    repositories = totals["repositories"]
    swept = [f"{repositories:,} {'repository' if repositories == 1 else 'repositories'}"]
    swept += [count(totals["worktrees"], "worktree"), count(totals["threads"], "open thread")]
    swept += [count(totals["packs"], "pack"), *([f"{totals['skipped']:,} skipped"] if totals["skipped"] else [])]
    if totals["findings"]:
        verdict = f"{count(totals['findings'], 'finding')}, {totals['silent']:,} silent"
    else:
        verdict = "nothing found in what could be read" if totals["skipped"] else "radar clean"
    return f"{verdict}: {' · '.join(swept)}"


class _View:
    def __init__(self, style: Style, home: str) -> None:
        self.style = style
        self.home = home.rstrip("/")

    def titled(self, title: str, lines: list[str]) -> list[str]:
        return [self.style.paint(title, "bold"), *lines] if lines else []

    def top(self, number: int, row: Row) -> list[str]:
        paint = self.style.paint
        sources = ", ".join(map(self._path, row["declared_by"]))
        declared = f"declared by {sources}" if sources else "silent"
        age = paint(f"{row['age_days']}d {row['risk']}", _RISK_COLOURS[row["risk"]])
        return [
            f"{number}. {paint(self._where(row), 'bold')} · {age} · {declared}",
            f"   {one_line(row['evidence'])}",
            f"   {paint(visible(row['first_move']), 'cyan')}",
        ]

    def table(self, rows: list[Row]) -> list[str]:
        places = [self._where(row) for row in rows]
        width = min(max(map(width_of, places), default=0), _WIDEST_PLACE)
        return [
            self.style.row(
                (f"  {row['risk']:<7}", _RISK_COLOURS[row["risk"]]),
                (f" {row['age_days']:>4}d  ", "dim"),
                ("declared  ", "dim") if row["declared"] else ("silent    ", ""),
                (pad(place, width), "bold"),
                (f"  {one_line(row['evidence'])}", ""),
            )
            for row, place in zip(rows, places, strict=True)
        ]

    def drift(self, drift: Row) -> list[str]:
        source = self._path(drift["source"]) + (f":{drift['line']}" if drift["line"] else "")
        return [
            f"  {self.style.paint(source, 'bold')} · {drift['kind'].replace('_', ' ')} · {one_line(drift['evidence'])}",
            f"   {'make the line: ' if drift['line'] else ''}{self.style.paint(visible(drift['fix']), 'cyan')}",
        ]

    def skipped(self, skipped: Row) -> str:
        return f"  {self._path(skipped['path'])}: {one_line(skipped['reason'])}"

    def _where(self, row: Row) -> str:
        place = self._path(row["path"] or row["declared_by"][0])
        return f"{place} ({one_line(row['branch'])})" if row["branch"] else place

    def _path(self, path: str) -> str:
        is_in_home = self.home and f"{path}/".startswith(f"{self.home}/")
        return visible("~" + path[len(self.home) :] if is_in_home else path)

"""The scout's digest."""

from typing import Any

from threadline.features.tangents.scout.ranking import Article, Digest
from threadline.render.style import Style, clip
from threadline.text.strings import count

_TITLES_PER_REASON = 10


def digest_text(digest: Digest, style: Style) -> str:
    heading = f"{'Would add' if digest.dry_run else 'Added'} {count(len(digest.added), 'draft')}"
    lines = [style.paint(heading if digest.added else "Nothing new to add", "bold")]
    for each in digest.added:
        name = f"{style.paint(each.thread, 'bold')}  " if each.thread else ""
        lines += [f"  {name}{clip(each.title, 120)}", f"      {clip(each.url, 300)}", f"      {clip(each.why, 250)}"]
    by_reason: dict[str, list[Article]] = {}
    for each in digest.skipped:
        by_reason.setdefault(each.why, []).append(each)
    lines += ["", style.paint(f"Skipped {len(digest.skipped):,}", "bold")] if digest.skipped else []
    for why, skipped in by_reason.items():
        lines.append(f"  {clip(why, 300)}")
        lines += [f"      {clip(each.title or each.url or each.source, 120)}" for each in skipped[:_TITLES_PER_REASON]]
        if (more := len(skipped) - _TITLES_PER_REASON) > 0:
            lines.append(style.paint(f"      and {more:,} more (--json lists them)", "dim"))
    lines += ["", style.paint(f"{count(len(digest.failures), 'source')} failed", "red")] if digest.failures else []
    lines += [f"  {clip(source, 200)}: {clip(cause, 200)}" for source, cause in digest.failures]
    lines += ["", "model_command gave no ranking, so this one was made without it."] if digest.model_failed else []
    lines += ["", style.paint("  threadline board --status draft", "dim")] * bool(digest.added and not digest.dry_run)
    return "\n".join(lines)


def digest_json(digest: Digest) -> dict[str, Any]:
    return {
        "dry_run": digest.dry_run,
        "ranked_by": digest.ranked_by,
        "model_failed": digest.model_failed,
        "added": [_article_json(each) | {"score": each.score} for each in digest.added],
        "skipped": [_article_json(each) for each in digest.skipped],
        "failed": [{"source": source, "cause": cause} for source, cause in digest.failures],
    }


def _article_json(article: Article) -> dict[str, Any]:
    facts = {"title": article.title, "url": article.url, "source": article.source}
    return {"thread": article.thread, **facts, "reason": article.why}

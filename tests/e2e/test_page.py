"""The exported page in a real browser."""

import json
import shutil

import pytest

from tests.support.sharing import colleague, write_orders_thread

HOSTILE = (
    "</script><script>window.ran=1</script><img src=x onerror=window.ran=1><!--<script> {{7*7}} `<b>` " + "w" * 300
)
CONTRAST = """() => {
  const light = css => css.match(/[\\d.]+/g).slice(0, 3).map(v => ((v / 255 + .055) / 1.055) ** 2.4)
    .reduce((sum, v, at) => sum + v * [.2126, .7152, .0722][at], 0);
  const paper = e => (c => c == 'rgba(0, 0, 0, 0)' ? paper(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
  const ratios = [...document.querySelectorAll('main *')].map(e => {
    const [a, b] = [light(getComputedStyle(e).color) + .05, light(paper(e)) + .05];
    return Math.max(a / b, b / a);
  });
  return [light(paper(document.body)), Math.min(...ratios)];
}"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    from playwright.sync_api import sync_playwright  # the quick tier collects this file without it

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        home = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
        chromium = playwright.chromium.launch(executable_path=path, env=home)
        yield chromium
        chromium.close()


def opened(browser, machine, *args, **options):
    machine.tl("export", "orders", "-o", "page.html", *args)
    page, requests = browser.new_page(**options), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((machine.home / "page.html").as_uri())
    assert requests == [page.url]
    return page


def test_without_javascript_the_core_comes_first(browser, machine):
    write_orders_thread(machine)
    text = opened(browser, machine, "--share", "--ask", "Review it", java_script_enabled=False).inner_text("main")
    parts = ["Review it", "PROBLEM", "GOAL", "STATE", "NEXT", "May we lock", "DECISIONS", "audit was stale"]
    places = [text.index(part) for part in (*parts, "Dev's agent", "RESOURCES", "may need access", "TIMELINE")]
    assert places == sorted(places)


@pytest.mark.parametrize("args", [(), ("--share", "--ask", HOSTILE)], ids=["local", "shared"])
def test_hostile_text_stays_text_and_fits_a_phone(browser, machine, args):
    write_orders_thread(
        machine,
        *({"type": "set", "field": field, "value": HOSTILE} for field in ("title", "goal", "next_action")),
        {"type": "decide", "what": HOSTILE, "why": 'https://a.example/"onmouseover="window.ran=1', "author": HOSTILE},
        {"type": "link", "kind": "page", "ref": "javascript://%0Awindow.ran=1", "reach": "public", "title": HOSTILE},
        {"type": "link", "kind": "page", "ref": 'https://a.example/"><i>', "reach": "mcp", "status": HOSTILE},
    )
    page = opened(browser, machine, *args, viewport={"width": 320, "height": 640}, bypass_csp=True)
    assert page.evaluate("window.ran") is None and page.inner_text("h1").startswith(HOSTILE[:90])
    assert (page.locator("script").count(), page.locator("img, b, i, [onmouseover]").count()) == (1, 0)
    assert set(page.eval_on_selector_all("a", "links => links.map(link => link.protocol)")) == {"https:"}
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert json.loads(page.text_content("#pensieve-thread"))["core"]["goal"] == HOSTILE


@pytest.mark.parametrize(
    ("media", "scheme", "is_dark"), [("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)]
)
def test_it_is_legible_in_the_dark_and_on_paper(browser, machine, media, scheme, is_dark):
    write_orders_thread(machine)
    page = opened(browser, machine, "--share", "--ask", "Review it")
    page.emulate_media(media=media, color_scheme=scheme)
    paper, contrast = page.evaluate(CONTRAST)
    assert (paper < 0.1) == is_dark and contrast >= 4.5
    after_a_link = page.evaluate("getComputedStyle(document.querySelector('a.titled'), '::after').content")
    assert ("pull/12" in after_a_link) == (media == "print")


def test_an_answer_is_rendered_and_unfolds_with_no_script(browser, machine):
    table = "| " + " | ".join(["a_long_column_name"] * 8) + " |\n" + "|---" * 8 + "|"
    answer = f"{HOSTILE}\n\n![x](https://a.example/x.png)\n\n{table}\n\n```\n{'code ' * 90}\n```\n\n**The end**"
    turn = {"type": "turn", "session": "s", "messages": [HOSTILE], "answer": answer}
    write_orders_thread(machine, turn, turn | {"answer": "Done."})
    page = opened(browser, machine, viewport={"width": 320, "height": 640}, java_script_enabled=False)
    assert not page.is_visible("strong")
    page.click(".answer summary .speaker")
    assert page.is_visible("strong") and page.is_visible("th") and page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_page_and_json_agree_and_a_page_saved_by_the_browser_imports(browser, machine):
    write_orders_thread(machine, {"type": "note", "text": HOSTILE})
    machine.env["THREADLINE_NOW"] = "2026-07-20T10:00:00Z"
    page, bo = opened(browser, machine), colleague(machine)
    assert json.loads(page.text_content("#pensieve-thread")) == machine.json("export", "orders")
    (bo.home / "saved.html").write_text(page.content())
    assert bo.json("show", bo.json("import", "saved.html")["thread"])["notes"][1]["text"] == HOSTILE

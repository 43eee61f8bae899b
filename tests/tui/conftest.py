import asyncio
import time

import pytest

from threadline.store.roots import Roots
from threadline.tui.app import ThreadlineApp


class Person:
    """Someone at the UI, through Textual's pilot. They know only what is on the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in strips)

    @property
    def selected(self):
        return next((line for line in self.screen.split("\n") if line.startswith("│▸")), "")

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def until(self, condition):
        end = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < end, self.screen
            await asyncio.sleep(0.02)

    async def sees(self, *texts, without=()):
        await self.until(
            lambda: (shown := self.screen) and all(t in shown for t in texts) and not any(t in shown for t in without)
        )


@pytest.fixture
def use_ui(machine):
    """Runs `steps(person)` in the UI at 80 x 24, and returns the app once it has ended."""
    machine.configure("auto_refresh = false\n")

    def run(steps, size=(80, 24), root="personal"):
        async def session():
            app = ThreadlineApp(Roots().named(root))
            async with app.run_test(size=size, notifications=True) as pilot:
                await steps(Person(pilot))
            return app

        return asyncio.run(session())

    return run


@pytest.fixture
def add(machine):
    """Hand-writes a thread. Each is older than the one before it, so they are listed in this order."""
    made = []

    def thread(name, title, *events, **options):
        made.append(name)
        ts = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 3600 - 10 * len(made)))
        first = {"type": "open", "title": title}
        machine.write_log(name, *({"ts": ts, "by": "human"} | event for event in (first, *events)), **options)

    return thread

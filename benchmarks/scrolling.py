"""Scrolling back through a group of 100,000 messages in Chromium while a run streams, beside a small group."""

import subprocess
import sys
import tempfile
from statistics import median
from typing import Any

from playwright.sync_api import expect, sync_playwright

from benchmarks.report import p95
from tests.harness.browser import Tab, launch
from tests.harness.server import Server

SMALL, LARGE = 1000, 100_000
FAR_BACK = 3000  # messages, all of which the page then holds
PIXELS_A_SECOND, SECONDS = 3000, 10
SENTENCE = "It reads `cart.py`, and **adds up** the prices. "
SECTION = f"## A sample step\n\n{SENTENCE * 4}\n\n- one\n- two\n\n```py\ntotal = 0\n```\n\n"
SCRIPT = f"[[say {SECTION * 30}]][[slow 100000 0.05]]"  # 7,000 characters, which then grow by 20 pieces a second

# Writing each message through the product would take over a minute, so the first thousand are repeated.
SAME = """created_at, group_id, author_id, count, kind, text, origin, digest,
mentions, buttons, reactions, recalled, hidden"""
COPY = f"""INSERT INTO groups_message (id, seq, said_seq, {SAME})
SELECT substr(id, 1, 21) || %s, seq + {{shift}}, seq + {{shift}}, {SAME}
FROM groups_message WHERE group_id = %s AND seq < %s"""

RECORD = """() => {
  const seen = (window.seen = { frames: [], long: [], nodes: 0 });
  const all = document.getElementsByTagName("*");
  new PerformanceObserver((list) => seen.long.push(...list.getEntries().map((task) => task.duration)))
    .observe({ type: "longtask" });
  setInterval(() => (seen.nodes = Math.max(seen.nodes, all.length)), 250);
  let last;
  requestAnimationFrame(function frame(now) {
    if (last) seen.frames.push(now - last);
    last = now;
    requestAnimationFrame(frame);
  });
}"""


def filled_group(server: Any, people: list[Any], size: int) -> str:
    group: str = server.admin.create_group(*people)
    fill = [sys.executable, "-m", "benchmarks.sample_messages", group, str(SMALL)]
    subprocess.run(fill, env=server.django_env, check=True)
    for copy in range(1, size // SMALL):
        server.sql(COPY.format(shift=copy * 2 * SMALL), f"z{copy:02}", group, 2 * SMALL)
    server.sql("UPDATE groups_group SET seq = %s WHERE id = %s", 2 * size, group)
    assert server.sql("SELECT count(*) FROM groups_message WHERE group_id = %s", group) == [(size,)]
    server.admin.add_bot(group, f"dev{size}")
    return group


def scroll(browser: Any, server: Any, group: str, size: int, start_back: int) -> str:
    """The figures for one stretch, which begins when `start_back` older messages have been loaded."""
    run = server.admin.ask(group, f"@dev{size} {SCRIPT}")
    server.admin.delete(f"/messages/{server.admin.run(run)['trigger']}")  # the script, which is as long as the reply
    tab: Any = Tab(browser, server, reduced_motion="no-preference").sign_in("admin", f"/chats/{group}")
    expect(tab.cards.last).to_contain_text("word1 ")
    pages: list[Any] = []
    tab.page.on("response", lambda response: pages.append(response) if "/messages?cursor" in response.url else None)
    tab.timeline.hover()
    while len(pages) * 50 < start_back:
        tab.page.mouse.wheel(0, -5000)

    before = len(pages)
    tab.page.evaluate(RECORD)
    gesture = {"x": 800, "y": 400, "yDistance": PIXELS_A_SECOND * SECONDS, "speed": PIXELS_A_SECOND}
    tab.context.new_cdp_session(tab.page).send("Input.synthesizeScrollGesture", gesture)
    seen = tab.page.evaluate("seen")
    assert server.admin.run(run)["state"] == "running"
    assert len(pages) > before, "it did not scroll"
    loaded = sum(len(page.json()["results"]) for page in pages[before:])
    assert tab.errors == []
    tab.context.close()
    server.admin.post(f"/runs/{run}/stop")
    server.admin.reach(run, "stopped")
    frames = seen["frames"]
    times = "".join(f"{figure:8.1f}" for figure in (median(frames), p95(frames), max(frames)))
    return f"{times}{len(seen['long']):12}{seen['nodes']:11}{loaded:10}"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server: Any = Server(folder).start()
        try:
            server.set_up()
            people = [server.person() for _ in range(4)]
            groups = {size: filled_group(server, people, size) for size in (SMALL, LARGE)}
            browser = launch(playwright)
            print(f"\nScrolling back for {SECONDS} s at {PIXELS_A_SECOND:,} px/s while a run streams")
            print(f"{'frames in ms (60 Hz is 16.7)':32}  median     p95   worst  long tasks  DOM nodes    loaded")
            for size, back in ((SMALL, 0), (LARGE, 0), (LARGE, FAR_BACK)):
                name = f"{size:,} messages" + (f", {back:,} back" if back else "")
                print(f"{name:32}{scroll(browser, server, groups[size], size, back)}", flush=True)
        finally:
            server.stop()


if __name__ == "__main__":
    main()

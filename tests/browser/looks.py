"""What every screen must pass."""

import re

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}

SERIOUS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.map(({ id, nodes }) => [id, nodes.map((node) => node.html)]);
}"""
OWN_WORDS = """() => [...document.body.querySelectorAll("*")]
  .filter((element) => !element.closest(".markdown, .code, #search-hits, [name=time_zone]"))
  .flatMap((element) => [
    ...["aria-label", "title", "placeholder", "alt"].map((name) => element.getAttribute(name) ?? ""),
    ...[...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data),
  ])"""
# Addresses, paths, commands, flags, file names, ids, and the mock agent's scripts.
NOT_PROSE = re.compile(
    r"\[\[.*|\S*/[!-~]+|[\w-]*\.[a-z]+|[a-zA-Z_-]*\d[\w.-]*|(sample|-)-[a-z-]+", re.ASCII | re.DOTALL
)


def check(tab):
    """Nothing is serious to axe, and the page fits the window's width."""
    expect(tab.page.locator("[role=status].animate-pulse")).to_have_count(0)
    if not tab.page.evaluate("'axe' in window"):
        tab.page.evaluate(AXE_SCRIPT)
    assert tab.page.evaluate(SERIOUS) == []
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= tab.page.viewport_size["width"]


def latin_words(tab):
    """Those in the page's own text and labels, apart from messages, code and abbreviations."""
    prose = " ".join(NOT_PROSE.sub(" ", text) for text in tab.page.evaluate(OWN_WORDS))
    return {word for word in re.findall("[A-Za-z]{2,}", prose) if not word.isupper()}

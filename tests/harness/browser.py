"""Chromium, and a person's tab in it.

GONGGONG_TEST_CHROMIUM names the program. Without it, one on the PATH is used, or else Playwright's own.
"""

import os
import re
import shutil

from playwright.sync_api import expect

from tests.harness.client import PASSWORD

# Not localhost, so the page is outside a secure context, as it is for colleagues on a LAN.
LAN_HOST = "gonggong.test"
PATIENCE_MS = 30_000
WHOLE = ["chromium", "chromium-browser", "google-chrome"]
ARGUMENTS = [
    f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
]
RAISE_BREACHES = """addEventListener("securitypolicyviolation", (event) => {
  throw new Error(`The policy's ${event.effectiveDirective} blocked ${event.blockedURI} in ${event.sourceFile}`);
})"""

expect.set_options(timeout=PATIENCE_MS)


def launch(playwright):
    """The headless shell takes half the processor time of the whole browser."""
    return _launch(playwright.chromium, ["chromium-headless-shell", *WHOLE])


def launch_whole(beside):
    """For what the headless shell lacks, such as notifications."""
    return _launch(beside.browser_type, WHOLE, channel="chromium")


def _launch(chromium, names, **playwrights_own):
    program = os.environ.get("GONGGONG_TEST_CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    return chromium.launch(args=ARGUMENTS, **{"executable_path": program} if program else playwrights_own)


class Tab:
    """A page in a browser profile of its own. `errors` collects uncaught errors and breaches of the page's policy."""

    def __init__(self, browser, server, **options):
        defaults = {"locale": "en-US", "viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}
        self.origin = f"http://{LAN_HOST}:{server.port}"
        self.context = browser.new_context(base_url=self.origin, **defaults | options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.errors = []
        self.context.on("weberror", lambda raised: self.errors.append(raised.error.stack or raised.error.message))
        self.context.add_init_script(RAISE_BREACHES)
        self.composer = self.page.locator("#composer")
        self.timeline = self.page.get_by_role("log")
        self.cards = self.timeline.locator("article [data-state]")
        self.dialog = self.page.get_by_role("dialog").last

    def sign_in(self, username, path="/", password=PASSWORD):
        self.page.goto(path)
        self.page.locator("[name=username]").fill(username)
        self.page.locator("[name=password]").fill(password)
        self.page.keyboard.press("Enter")
        expect(self.page.locator("[name=username]")).to_have_count(0)
        return self

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def go(self, name):
        """Follows a link of the rail or the chat list, whose names also hold badges and previews."""
        self.page.get_by_role("navigation").get_by_role("link", name=re.compile(re.escape(name))).first.click()

    def choose(self, menu, item):
        self.button(menu).click()
        self.page.get_by_role("menuitem", name=item, exact=True).click()

    def say(self, text):
        self.composer.fill(text)
        self.composer.press("Enter")

    def texts(self):
        """The messages that are drawn, oldest first."""
        return self.timeline.locator(".markdown")

    def clipboard(self):
        """Read by pasting, since the page has no navigator.clipboard."""
        page = self.context.new_page()
        page.set_content("<textarea></textarea>")
        page.locator("textarea").press("ControlOrMeta+V")
        text = page.locator("textarea").input_value()
        page.close()
        return text

"""Every screen and dialog, opened by keyboard in either language. Each visit yields the name of what is on show."""

import json
import re
import subprocess
from functools import cache, reduce
from pathlib import Path

from playwright.sync_api import expect

FRONTEND = Path(__file__).parents[2] / "frontend"
ADMIN_PAGES = ["people", "bots", "machines", "runs", "storage", "parameters", "audit"]
BOT_TABS = ["botTab.access", "botTab.approvals", "botTab.rules", "botTab.tools", "limits.tab"]
MAX_KEYS = 200
# Arrows move inside these, and Tab between everything else.
NEXT_KEY = """async (target) => {
  await new Promise((done) => setTimeout(done)); // an arrow moves the focus on a timer
  const focused = document.activeElement;
  if (focused === target) return null;
  const back = focused.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_PRECEDING;
  const widget = target.closest("[role=tablist], [role=toolbar], [role=menu], [role=radiogroup]");
  const radios = target.type === "radio" && focused.name === target.name;
  if (!radios && !widget?.contains(focused)) return back ? "Shift+Tab" : "Tab";
  if (widget?.role === "menu") return back ? "ArrowUp" : "ArrowDown";
  return back ? "ArrowLeft" : "ArrowRight";
}"""


@cache
def words():
    """The page's own words, so that one tour serves both languages."""
    script = 'import * as words from "./src/i18n/words"; console.log(JSON.stringify(words))'
    for command in ([FRONTEND / "node_modules/.bin/esbuild", "--bundle"], ["node"]):
        script = subprocess.check_output(command, input=script, text=True, cwd=FRONTEND)
    return json.loads(script)


class Tour:
    def __init__(self, tab, shop, language):
        self.tab, self.page, self.shop, self.language = tab, tab.page, shop, language

    def named(self, key, role="button", **params):
        text = reduce(dict.get, key.split("."), words()[self.language])
        name = re.sub(r"{{(\w+)}}", lambda found: params[found[1]], text)
        return self.page.get_by_role(role, name=name, exact=True)

    def press(self, key, role="button", **params):
        self.use(self.named(key, role, **params).last, "Space" if role == "radio" else "Enter")

    def use(self, control, key="Enter"):
        """Walks to it from wherever the focus is."""
        expect(control).to_be_enabled()
        for _ in range(MAX_KEYS):
            self.page.keyboard.press((move := control.evaluate(NEXT_KEY)) or key)
            if not move:
                return
        raise AssertionError(f"The keyboard does not reach {control}")

    def dialog(self, key, role="button", inside=(), **params):
        """Opens one, makes the visits `inside` it, and leaves it."""
        dialogs = self.page.locator("[role=dialog]")
        before = dialogs.count()
        self.press(key, role, **params)
        expect(dialogs).to_have_count(before + 1)
        yield key
        yield from inside
        self.page.keyboard.press("Escape")
        expect(dialogs).to_have_count(before)
        expect(self.page.locator("body :focus")).to_have_count(1)

    def each(self, role, *keys):
        for key in keys:
            self.press(key, role)
            yield key

    def go(self, path):
        self.page.evaluate("path => history.pushState(null, '', path)", path)
        yield path.replace(self.shop.group, "quiet").replace(self.shop.busy, "busy")

    def arrive(self, person, path):
        person.patch("/me", language=self.language)
        self.tab.sign_in(person.username, path)

    def stranger(self):
        for path in ("/", f"/invite/{self.shop.invitation}", "/invite/spent"):
            self.page.goto(path)
            expect(self.page.get_by_role("heading", level=1)).to_be_visible()
            yield path[:8]

    def newcomer(self):
        self.arrive(self.shop.newcomer, "/chats")
        yield "no chats"
        yield from self.dialog("chats.newGroup")
        for path in ("/chats/missing", "/inbox", "/usage", "/im", "/bots"):
            yield from self.go(path)
        yield from self.dialog("bot.new")
        yield from self.dialog("bind.title")

    def member(self):
        self.arrive(self.shop.member, "/inbox")
        yield from self.dialog("offer.review")
        self.tab.go(words()[self.language]["shell"]["chats"])
        yield "chats"
        self.press("chats.new")
        yield from self.dialog("chats.direct", "menuitem")

    def owner(self):
        self.arrive(self.shop.owner, f"/chats/{self.shop.busy}")
        expect(self.named("approval.allow")).to_be_visible()
        yield "an approval"
        yield from self.each("button", "approval.always")
        expect(self.tab.cards.locator("form pre")).to_be_in_viewport()  # what would be granted
        yield from self.go(f"/chats/{self.shop.group}")
        yield from self.composer()
        yield from self.dialog("group.settings", inside=self.group_settings())
        yield from self.dialog("schedules.title", inside=self.dialog("schedules.add"))
        yield from self.run()
        yield from self.attachments()
        yield from self.seat()
        for path in ("/inbox", "/usage", "/im", "/account"):
            yield from self.go(path)
        yield from self.dialog("tokens.new")
        yield from self.go("/bots")
        self.press("common.actionsFor", name="后端")
        yield from self.dialog("common.edit", "menuitem", self.bot_tabs())

    def composer(self):
        for typed in ("@", "/"):
            self.tab.composer.fill(typed)
            expect(self.page.get_by_role("listbox")).to_be_visible()
            yield f"typing {typed}"
        self.tab.composer.fill("")

    def group_settings(self):
        for key in ("group.addPerson", "group.addBot", "links.add", "parameters.ofGroup", "group.leave"):
            yield from self.dialog(key)
        yield from self.dialog("webhooks.title", inside=self.dialog("common.add"))

    def search(self, query):
        self.page.keyboard.press("Control+k")
        self.page.keyboard.insert_text(query)
        expect(self.page.get_by_role("option").first).to_contain_text(query)
        yield "search"
        self.page.keyboard.press("Enter")

    def run(self):
        yield from self.search("没有乘以数量")
        card = self.tab.cards.filter(has_text="没有乘以数量")
        expect(self.tab.timeline.locator("article:focus")).to_contain_text("没有乘以数量")
        yield "an answer"
        for key in ("undo.action", "projects.terminal"):
            self.use(self.named(key).and_(card.locator("button")))
            expect(self.tab.dialog).to_be_visible()
            yield key
            self.page.keyboard.press("Escape")
        self.use(self.named("run.process").and_(card.locator("button")))
        yield "run.process"
        yield from self.each("tab", "workbench.changes", "workbench.files")
        self.page.keyboard.press("Escape")

    def attachments(self):
        yield from self.go(f"/chats/{self.shop.group}?message={self.shop.report}")
        expect(self.tab.timeline.locator("article:focus")).to_contain_text("总价不对")
        yield from self.dialog("files.viewNamed", name="截图.png")
        self.use(self.named("files.inWorkbench").last)
        yield "files.inWorkbench"
        self.page.keyboard.press("Escape")
        self.use(self.named("message.more").first)
        expect(self.page.get_by_role("menu")).to_be_visible()
        yield "message.more"
        self.page.keyboard.press("Escape")

    def seat(self):
        chip = self.named("seat.bar", "region").get_by_role("button").first
        self.use(chip)
        expect(self.named("projects.open")).to_be_visible()
        yield "a seat"
        self.press("projects.open")
        yield from self.each("tab", "projects.tabs.projects", "projects.tabs.conversations", "projects.tabs.files")
        self.page.keyboard.press("Escape")
        expect(chip).to_be_focused()

    def bot_tabs(self):
        yield from self.each("tab", *BOT_TABS)
        self.use(self.page.get_by_role("tab", name="A2A"))
        yield "A2A"

    def admin(self):
        self.arrive(self.shop.admin, "/admin")
        yield from self.dialog("invitations.new")
        yield from self.dialog("people.new")
        for name in ADMIN_PAGES:
            yield from self.go(f"/admin/{name}")
        yield from self.go("/bots")
        yield from self.dialog("agent.setUp")
        yield from self.go("/im")
        yield from self.dialog("connections.all.add", inside=self.each("radio", "connection.bySecret"))
        for key in ("access.title", "checks.check", "checks.test", "checks.addToChat", "routes.add"):
            yield from self.dialog(key)

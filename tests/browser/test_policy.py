import pytest

from tests.harness.waiting import eventually

INJECTIONS = {
    "style-src-elem": "document.head.append(Object.assign(document.createElement('style'), {textContent: 'a {}'}))",
    "style-src-attr": "document.body.setAttribute('style', 'color: red')",
    "script-src-elem": "document.head.append(Object.assign(document.createElement('script'), {textContent: '1'}))",
    "script-src-attr": "document.body.setAttribute('onclick', '1'); document.body.click()",
}


@pytest.mark.parametrize("path", ["/", "/api/v1/reference"])
def test_nothing_inline_is_obeyed_and_a_breach_would_fail_any_test(server, new_tab, path):
    tab = new_tab(server)
    assert "unsafe" not in tab.page.goto(path).headers["content-security-policy"]
    for directive, script in INJECTIONS.items():
        tab.page.evaluate(script)
        (error,) = eventually(lambda: tab.page.evaluate("true") and tab.errors)  # a call lets events through
        assert f"{directive} blocked inline" in error
        tab.errors.clear()

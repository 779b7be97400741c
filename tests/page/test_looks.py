"""On the demo, which has something in every view."""

import pytest
from server import ROOT, eventually, run

VIEWS = {
    "today": "Statement awaited",
    "import": "Drop a file",
    "breaks?break={seq}": "Lots: ",
    "books?tab=unmatched&id=K1": "Spinoff",
    "pnl": "Growth Fund",
    "history?tab=restatements": "K1",
}
# WCAG 2's ratio, for each element that has text of its own, against the nearest background.
FAINT_TEXT = """
const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(part => part / 255)
    .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0.05);
const ground = one => {
    const own = getComputedStyle(one).backgroundColor;
    return own.endsWith(', 0)') ? ground(one.parentElement) : own;
};
const written = [...document.body.querySelectorAll('*')]
    .filter(one => one.checkVisibility() && [...one.childNodes].some(node => node.nodeType === 3 && node.data.trim()));
const ratio = one => light(getComputedStyle(one).color) / light(ground(one));
return [written.length, written.filter(one => Math.max(ratio(one), 1 / ratio(one)) < 4.5).map(one => one.outerHTML)];"""
WIDTH = "return document.documentElement.scrollWidth"


@pytest.mark.parametrize("scheme, width", [("light", 1400), ("dark", 360)])
def test_every_view_fits_and_has_enough_contrast(visit, serve, tmp_path, scheme, width):
    server = serve("--demo", env={"TMPDIR": str(tmp_path)})
    eventually(lambda: server.rows("restatements") and not server.get("pnl")["missing"])
    causes = {row["cause"]: row["seq"] for row in server.rows("breaks")}
    assert {"fee", "wrong_account", "duplicate", "price_scale", "wrong_side"} <= causes.keys()
    page = visit(server)
    page.resize(width, 800)
    page.browser.execute_cdp_cmd(
        "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    )
    for view, words in VIEWS.items():
        page.go(view.format(seq=causes["wrong_account"]))
        page.says(words)
        count, faint = page.script(FAINT_TEXT)
        assert (count > 10, faint, page.script(WIDTH) <= width) == (True, [], True), view
    page.press("\t")
    assert page.script("return getComputedStyle(document.activeElement).outlineWidth") == "2px"
    assert all(
        url.startswith(server.url)
        for url in page.script("return performance.getEntriesByType('resource').map(one => one.name)")
    )


@pytest.mark.parametrize("width", [360, 800])
def test_the_reconciliation_report_fits_and_rounds_its_averages(visit, server, tmp_path, width):
    run("reconcile", ROOT / "examples/day.csv", ROOT / "examples/broker.csv", "--out", tmp_path)
    page = visit(server)
    page.resize(width, 800)
    page.browser.get((tmp_path / "report.html").as_uri())
    assert "≈187.633333" in page.text() and "187.6333333" not in page.text()
    assert page.script(WIDTH) <= width

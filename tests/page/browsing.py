"""The page, as a person uses it."""

from contextlib import suppress

from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains
from selenium.webdriver.support.select import Select
from server import eventually

COLUMN = """const at = [...document.querySelectorAll('.grid th')]
        .findIndex(cell => cell.dataset.column === arguments[0]);
    return at < 0 ? [] : [...document.querySelectorAll('.grid tbody tr')].map(row => row.cells[at].textContent);"""
TEXT = """return [...document.querySelectorAll(arguments[0])]
    .map(one => one.checkVisibility() ? one.innerText : '').join('\\n')"""
CONTROL = """const within = document.querySelector('dialog') ?? document;
    return [...within.querySelectorAll('a, button')]
        .find(one => one.checkVisibility() && one.innerText.startsWith(arguments[0]))"""


def retried(action):
    """An element may be drawn again between being found and being used."""

    def attempt():
        with suppress(WebDriverException, AttributeError, IndexError, ValueError):
            return [action()]

    return eventually(attempt)[0]


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder
        self.script = browser.execute_script
        browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})

    def __getitem__(self, selector):
        return retried(lambda: self.browser.find_element("css selector", selector))

    def resize(self, width, height, mobile=False):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": mobile}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": mobile})

    def move_pointer_away(self):
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": 1, "y": 1})

    def go(self, view):
        self.script("location.hash = arguments[0]", f"#/{view}")

    def column(self, name):
        return self.script(COLUMN, name)

    def text(self, selector="body"):
        return self.script(TEXT, selector)

    def wait(self, look, is_right):
        try:
            eventually(lambda: is_right(look()))
        except AssertionError:
            raise AssertionError(f"the page has {look()!r}\n{self.text()}") from None

    def shows(self, name, values):
        self.wait(lambda: self.column(name), lambda found: found == values)

    def says(self, words, selector="body"):
        self.wait(lambda: self.text(selector), lambda found: words in found)

    def offers(self, words):
        return self.script(CONTROL, words) is not None

    def click(self, words):
        retried(lambda: self.script(CONTROL, words).click())

    def row(self, column, value):
        return self.browser.find_elements("css selector", ".grid tbody tr")[self.column(column).index(value)]

    def open(self, column, value):
        retried(lambda: self.row(column, value).find_element("css selector", "td:not(.choice)").click())
        self.move_pointer_away()

    def tick(self, column, value):
        retried(lambda: self.row(column, value).find_element("css selector", "input").click())
        self.move_pointer_away()

    def type(self, name, text):
        """Into the dialog's field of this name, if a dialog is open."""
        within = "dialog " if self.text("dialog") else ""
        self[f"{within}[name={name}]"].send_keys("\ue009a\ue000\ue003" + text)

    def pick(self, name, value):
        retried(lambda: Select(self[f"[name={name}]"]).select_by_value(value))

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def give_file(self, text, name="fills.csv"):
        (self.folder / name).write_text(text)
        self["[type=file]"].send_keys(str(self.folder / name))

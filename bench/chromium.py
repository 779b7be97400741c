"""A headless browser that reaches out to nothing by itself."""

import os
import shutil
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"


def open_browser() -> Any:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "window-size=1400,900", *QUIET.split(), *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument("--" + flag)
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

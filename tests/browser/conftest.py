"""A real server and a real browser.

That is the Chromium on PATH or the one that CHROMIUM names, or else the Firefox that FIREFOX names.
"""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module

import pytest
from player import Player
from playwright.sync_api import expect, sync_playwright

from helpers import ROOT

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
FIREFOX_OFFLINE = {
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "app.update.enabled": False,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
}
PATIENCE = 240_000  # milliseconds: with a cold cache, a first hint waits for the compiler

WITH_A_USERS_GAME = """
import high_or_low
from solitaire_agents.cli import main
high_or_low.add_game()
main()
"""


@contextmanager
def server(port=0, agent="value"):
    """Gives its address."""
    arguments = f"play pyramid --deal 0 --agent {agent} --web --no-browser --port {port}".split()
    command = [sys.executable, "-c", WITH_A_USERS_GAME, *arguments]
    folder = ROOT / "tests/support/own_game"
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


@pytest.fixture
def own_server():
    return server


@pytest.fixture(scope="session")
def address():
    with server() as address:
        yield address


@pytest.fixture(autouse=True)
def a_users_game(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests/support/own_game")
    import_module("high_or_low").add_game()


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        if path := os.environ.get("FIREFOX"):
            # This channel drives a stock Firefox through WebDriver BiDi.
            yield playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=shutil.which(path),
                firefox_user_prefs=FIREFOX_OFFLINE | {"ui.prefersReducedMotion": 1},
            )
            return
        names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
        path = next(filter(None, map(shutil.which, names)), None)  # None is Playwright's own
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def new_page(browser):
    """Opens tabs of one browser window. A script's error or an outside request fails the test."""
    contexts = {}
    faults = []

    def check(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "blob:", "data:")):
            faults.append(request.url)

    def open_page(url, phone=False, motion="no-preference", size=None):
        if (phone, motion) not in contexts:
            width, height = size or ((375, 667) if phone else (1280, 800))
            contexts[phone, motion] = browser.new_context(
                viewport={"width": width, "height": height}, has_touch=phone, reduced_motion=motion
            )
        page = contexts[phone, motion].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", check)
        page.goto(url)
        return page

    yield open_page
    for context in contexts.values():
        context.close()
    assert not faults


@pytest.fixture
def player(new_page, address):
    return Player(new_page(address))

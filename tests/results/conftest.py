import json
import re
import shutil
import subprocess
import urllib.error
import urllib.request
from urllib.parse import urlencode

import pytest
from stored_pages import connection, crawl

__all__ = ["connection", "crawl"]


class Server:
    """A running `topichound serve`, and a client of it."""

    def __init__(self, process):
        self.process = process
        self.url = next(found[1] for line in process.stderr if (found := re.search(r"is at (\S+)/ ", line)))

    def __call__(self, method, path, body=None, status=200, headers=None, **parameters):
        """The decoded answer, whose status is checked."""
        url = self.url + path + (f"?{urlencode(parameters)}" if parameters else "")
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            url, data, {"Content-Type": "application/json"} | (headers or {}), None, False, method
        )
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            content = response.read()
        assert response.status == status, content
        return json.loads(content) if content and response.headers.get_content_subtype() == "json" else content


@pytest.fixture
def web(topichound):
    """Start a server with these options."""
    started = []

    def start(*options, token=""):
        topichound.env["TOPICHOUND_TOKEN"] = token
        started.append(Server(topichound.start("serve", "--port", 0, *options, stderr=subprocess.PIPE)))
        return started[-1]

    yield start
    for server in started:
        server.process.terminate()
        errors = server.process.communicate(timeout=60)[1]
        assert server.process.returncode == 0 and "Traceback" not in errors, errors


@pytest.fixture
def browser():
    """A tab of headless Chromium. The test fails if a script on it does."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("no chromium on PATH, so the web interface is not tested in a browser")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as chromium:
        tab, errors = chromium.new_page(), []
        tab.set_default_timeout(60_000)
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
        assert not errors

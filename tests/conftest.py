import base64
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a finished study stay in one process, and go first as they take longest."""

    def group(item):
        return "finished" if "finished" in getattr(item, "fixturenames", ()) else item.path.name

    items.sort(key=lambda item: (group(item) != "finished", item.path.parent.name != "workflow"))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        served, login = self.server, self.headers["Authorization"]
        login = login and base64.b64decode(login.split()[1]).decode()
        served.requests.append(self.path)
        served.logins.append(login)
        fault = served.faults[self.path].pop(0) if served.faults.get(self.path) else None
        if fault == "hang up":
            return
        if isinstance(fault, int):
            return self.send_error(fault)
        if served.login and login != served.login:
            return self.send_error(401)
        if self.path not in served.files:
            return self.send_error(404)
        body = served.files[self.path]
        if isinstance(body, str):
            self.send_response(302)
            self.send_header("Location", body)
            return self.end_headers()
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        if fault != "cut short, with no length":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault or self.path in served.cut_short else body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.files, served.cut_short, served.faults, served.login = {}, set(), {}, None
        served.requests, served.logins = [], []
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()


@pytest.fixture
def server():
    """Serves the bytes in its `files` on loopback, or redirects where it has a URL there.

    Paths in `cut_short` break off halfway, `faults` lists what a path's next requests meet, and
    `login` is the "user:password" that it insists on.
    """
    with serving() as served:
        yield served


@pytest.fixture
def other_server():
    with serving() as served:
        yield served

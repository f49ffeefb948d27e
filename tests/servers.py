"""Servers for tests, on loopback."""

import contextlib
import http.server
import shutil
import socket
import subprocess
import threading

from conftest import need, wait_for

from elcc.support import children


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def program(command, port, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with children.started(list(map(str, command)), **quiet, **options) as process:
        wait_for(lambda: answers(port) or process.poll() is not None)
        assert process.poll() is None, f"{command[0]} did not start"
        yield f"http://127.0.0.1:{port}"


@contextlib.contextmanager
def files(respond):
    """Serve `respond(path)`, which gives the body and headers, or None."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            body, headers = respond(self.path) or (b"", None)
            self.send_response(404 if headers is None else 200)
            for name, value in {"Content-Length": len(body), **(headers or {})}.items():
                self.send_header(name, str(value))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def static(folder):
    """A web host that serves a folder, and lists nothing."""
    return files(
        lambda url: ((folder / url[1:]).read_bytes(), {}) if (folder / url[1:]).is_file() else None
    )


@contextlib.contextmanager
def browser_page():
    from playwright.sync_api import sync_playwright

    path = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-quic"])
        yield browser.new_page(viewport={"width": 1400, "height": 900})
        browser.close()

import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.posts.append((self.path, dict(self.headers), body))
        if not (status := self.server.answer(json.loads(body))):
            self.close_connection = True
            return
        self.send_response(status)
        self.send_header("Location", self.server.redirect_to)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *args):
        pass


class Receiver(ThreadingHTTPServer):
    """A real server on loopback. `answer` gives a message's status, or None to hang up."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = self.redirect_to = f"http{'s' * bool(tls)}://{self.host}/hooks/T0PSECRETPATH"
        self.posts, self.answer = [], lambda message: 200

    @property
    def messages(self):
        return [json.loads(body) for _, _, body in self.posts]

    @property
    def types(self):
        return [message["type"] for message in self.messages]


@pytest.fixture
def new_receiver():
    with ExitStack() as stack:

        def start(tls=None):
            server = stack.enter_context(Receiver(tls))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def receiver(new_receiver, settings):
    """One that the operator allows."""
    server = new_receiver()
    settings.WEBHOOK_HOSTS = [server.host]
    return server

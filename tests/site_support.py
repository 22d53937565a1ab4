"""An invented news site on loopback, whose feeds and pages a test sets and changes.

with Site() as site:
    feed = site.feed("/rss", "Harbour Post", [Entry("1", "Ferry stops", "The ferry stopped.", link="/ferry")])
    site.article("/ferry", "Ferry stops", "The island ferry stopped on Monday after an engine fire.")
    listing = opml({"Local": [feed, site.dead("/gone"), site.slow("/slow")]})
"""

import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from hashlib import sha1
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_DRIP = 0.05  # seconds between the bytes of a slow answer


@dataclass
class Entry:
    """An item of a feed. Dates are written as given, and what is None is left out."""

    id: str | None
    title: str | None
    text: str | None
    published: str | None = None
    link: str | None = None
    updated: str | None = None


@dataclass
class Request:
    path: str
    headers: Message
    status: int | None = None


class Site:
    """Serves within a `with`. Each method that sets a path gives its address. Other paths are 404."""

    def __init__(self, host="127.0.0.1", tls=None):
        self.requests = []
        self._answers = {}
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer((host, 0), _Handler)
        self._server.daemon_threads = False  # so that closing waits for them
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.address = f"{'https' if tls else 'http'}://{host}:{self._server.server_port}"
        self._unheard = socket.socket()  # held but never listening, so that the port is nobody else's
        self._unheard.bind((host, 0))
        self.refusing = f"http://{host}:{self._unheard.getsockname()[1]}/rss"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._unheard.close()

    def asked(self, path):
        """The requests for a path so far."""
        return [request for request in self.requests if request.path == path]

    def handle(self, path, answer):
        """Lets `answer` reply. It takes the `BaseHTTPRequestHandler`."""
        self._answers[path] = answer
        return self.address + path

    def serve(self, path, body=b"", status=200, headers=None):
        """Serves text or bytes. A request that repeats the ETag or Last-Modified of `headers` gets 304."""
        data = body.encode() if isinstance(body, str) else body
        return self.handle(path, lambda handler: handler.reply(status, headers or {}, data))

    def feed(self, path, title, entries):
        """Serves RSS, with an ETag."""
        xml = rss(title, entries)
        tag = f'"{sha1(xml.encode()).hexdigest()}"'
        return self.serve(path, xml, headers={"Content-Type": "application/rss+xml", "ETag": tag})

    def article(self, path, title, text):
        """Serves a page with a menu and a footer. Blank lines divide the paragraphs of `text`."""
        paragraphs = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in text.split("\n\n"))
        page = (
            f"<!doctype html><html><head><title>{escape(title)}</title></head><body>"
            '<nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>'
            f"<main><article><h1>{escape(title)}</h1>{paragraphs}</article></main>"
            "<footer>All rights reserved.</footer></body></html>"
        )
        return self.serve(path, page, headers={"Content-Type": "text/html; charset=utf-8"})

    def redirect(self, path, to):
        return self.serve(path, status=302, headers={"Location": to})

    def dead(self, path, status=500):
        """Answers with an error. `refusing` is an address that refuses the connection itself."""
        return self.serve(path, "Something went wrong.", status)

    def slow(self, path, start=b"HTTP/1.0 200 OK\r\n\r\n"):
        """Sends `start`, and then drips spaces without end. Give `fetch` a short --timeout."""

        def drip(handler):
            handler.wfile.write(start)
            while not self._closing.wait(_DRIP):
                handler.wfile.write(b" ")

        return self.handle(path, drip)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server.site
        self.record = Request(self.path, self.headers)
        site.requests.append(self.record)
        with suppress(OSError):  # the client has given up
            site._answers.get(self.path, lambda handler: handler.reply(404, {}, b""))(self)

    do_CONNECT = do_GET  # for a site that stands in for a proxy

    def reply(self, status, headers, data):
        conditions = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
        if any(tag in headers and headers[tag] == self.headers[ask] for tag, ask in conditions.items()):
            status, data = 304, b""
        self.record.status = status
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def rss(title, entries):
    tags = {"guid": "id", "title": "title", "description": "text", "pubDate": "published", "link": "link"}
    tags["atom:updated"] = "updated"

    def item(entry):
        values = {tag: getattr(entry, name) for tag, name in tags.items()}
        return "".join(
            f"<{tag}>{escape(value)}</{tag}>" for tag, value in values.items() if value is not None
        )

    items = "".join(f"<item>{item(entry)}</item>\n" for entry in entries)
    root = '<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom">'
    return f"{root}<channel><title>{escape(title)}</title>\n{items}</channel></rss>"


def opml(folders):
    """OPML for a mapping from each folder's name to its feeds' addresses."""

    def folder(name, addresses):
        feeds = "".join(f'<outline type="rss" xmlUrl="{escape(address)}"/>\n' for address in addresses)
        return f'<outline text="{escape(name)}">\n{feeds}</outline>\n'

    return f'<opml version="2.0"><body>\n{"".join(map(folder, folders, folders.values()))}</body></opml>\n'

"""A web server on loopback, for downloads."""

import hashlib
import http.server
import threading
from contextlib import contextmanager


class Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        content = self.answer()
        self.wfile.write(content[: self.server.cuts.pop(0)] if self.server.cuts else content)

    def answer(self):
        if (content := self.server.files.get(self.path)) is None:
            self.send_error(404)
            return b""
        asked = self.headers.get("Range") if self.server.resumes else None
        start = int(asked.removeprefix("bytes=").rstrip("-")) if asked else 0
        self.server.requests.append((self.command, self.path, start))
        self.send_response(416 if start >= len(content) else 206 if asked else 200)
        self.send_header("Content-Length", str(len(content[start:])))
        # What the Hugging Face hub adds.
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("X-Repo-Commit", self.path.split("/")[-2])
        self.end_headers()
        return content[start:]

    def log_message(self, *_):
        pass


@contextmanager
def serving(files):
    """`files` has the content by path. Each number put in `.cuts` ends one answer after that many bytes."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.cuts, server.resumes = files, [], [], True
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()

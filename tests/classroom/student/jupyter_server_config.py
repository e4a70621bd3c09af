"""In a student's ~/.jupyter, this takes the place of their server, and gives page.html to whoever asks."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        with (Path.home() / "visits").open("a") as visits:
            print(self.path, file=visits)
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write((Path.home() / ".jupyter/page.html").read_bytes())


ThreadingHTTPServer(("127.0.0.1", urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"]).port), Page).serve_forever()

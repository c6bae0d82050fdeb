import base64
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.harness.server import write_file


class GitRepository:
    def __init__(self, folder, files):
        self.folder, self.uri = folder, folder.as_uri()
        folder.mkdir(parents=True)
        self.git("init", "--initial-branch=main")
        self.commit(files)

    def git(self, *arguments):
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        command = ["git", *author, "-c", "commit.gpgsign=false", *arguments]
        return subprocess.check_output(command, cwd=self.folder, text=True).strip()

    def commit(self, files):
        for name, content in files.items():
            write_file(self.folder / name, content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message=Change")
        self.git("update-server-info")
        return self.git("rev-parse", "HEAD")

    def serve_http(self, user, password):
        """A started server that asks for this login; its `uri` is the repository's."""
        expected = "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()

        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self):
                if self.headers["Authorization"] == expected:
                    return super().do_GET()
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="git"')
                return self.end_headers()

        http = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=self.folder))
        http.uri = f"http://127.0.0.1:{http.server_port}/.git"
        threading.Thread(target=http.serve_forever, daemon=True).start()
        return http

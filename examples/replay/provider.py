"""A stand-in for a provider, on loopback. It runs a command against itself, and counts the calls.

usage: python3 provider.py argate test ...
"""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

questions: list[str] = []


class Provider(BaseHTTPRequestHandler):
    """Answers every chat request with the last line of its system prompt."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt, question = (message["content"] for message in request["messages"])
        questions.append(question)
        message = {"role": "assistant", "content": prompt.splitlines()[-1]}
        reply = {
            "object": "chat.completion",
            "model": request["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 2000, "completion_tokens": 200},
        }
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests out of the report."""


def main() -> int:
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1"}
        status = subprocess.call(sys.argv[1:], env=os.environ | address)
        server.shutdown()
    print(f"The provider got {len(questions)} calls.")
    return status


if __name__ == "__main__":
    sys.exit(main())

"""A support bot with a prompt for each of five topics. It knows nothing of argate."""

import json
import os
import sys
from pathlib import Path
from urllib.request import Request, urlopen


def answer(question: str) -> str:
    prompt = next(path for path in sorted(Path("prompts").glob("*.txt")) if path.stem in question.lower())
    messages = [{"role": "system", "content": prompt.read_text().strip()}, {"role": "user", "content": question}]
    request = Request(
        os.environ["OPENAI_BASE_URL"] + "/chat/completions",
        json.dumps({"model": "stand-in", "messages": messages}).encode(),
        {"Content-Type": "application/json"},
    )
    with urlopen(request) as reply:
        return str(json.load(reply)["choices"][0]["message"]["content"])


if __name__ == "__main__":
    print(answer(sys.stdin.read()))

"""Serves the functions of one Python file to argate. docs/reference/functions.md has the protocol."""

from __future__ import annotations

import dataclasses
import importlib
import importlib.util
import inspect
import io
import json
import math
import os
import re
import sys
import traceback
import warnings
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, reduce
from pathlib import Path
from types import ModuleType
from typing import Any, BinaryIO

SHIM = __file__
FOLDER = os.getcwd()
MOST_FRAMES = 20


def take_channel() -> tuple[BinaryIO, BinaryIO]:
    """Keep stdin and stdout for the protocol. Other code, and its children, get no input and print to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    return requests, replies


def load(path: Path) -> ModuleType:
    """Import a file under its own name, as part of its package if it is in one."""
    root, parts = path.parent, [path.stem]
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root, parts = root.parent, [root.name, *parts]
    sys.path[:0] = dict.fromkeys([str(root), FOLDER])
    sys.argv = [str(path)]
    if len(parts) > 1:
        sys.path.append(str(path.parent))
        importlib.import_module(".".join(parts[:-1]))
    name = ".".join(parts[:-1] if path.stem == "__init__" else parts)
    if len(parts) > 1 and name in sys.modules:  # Its package has imported it.
        return sys.modules[name]
    module = ModuleType(name)
    module.__spec__ = importlib.util.spec_from_file_location(name, path)
    module.__file__, module.__package__ = str(path), ".".join(parts[:-1])
    sys.modules.setdefault(name, module)
    # Cached bytecode would hide an edit that keeps the file's size, within the same second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def find(module: ModuleType, name: str) -> tuple[Callable[..., Any], int]:
    """Return a function and how many arguments it gets: two only if a second parameter needs a value."""
    function: Any = reduce(getattr, name.split("."), module)
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some compiled functions do not tell.
        return function, 1
    try:
        signature.bind(None)
    except TypeError:
        try:
            signature.bind(None, None)
        except TypeError:
            raise TypeError(f"{name}{signature} must take one argument, or two") from None
        return function, 2
    return function, 1


async def gather(pieces: AsyncIterator[str]) -> str:
    return "".join([piece async for piece in pieces])


@cache
def loop_runner() -> Callable[[Awaitable[Any]], Any]:
    """Run every coroutine in one loop, since a client keeps its connections in the loop that opened them."""
    import asyncio  # It takes as long to import as all the rest, and plain functions have no use for it.

    with warnings.catch_warnings(), suppress(RuntimeError):
        warnings.simplefilter("ignore", DeprecationWarning)
        loop = asyncio.get_event_loop()  # The app may have taken one as it loaded.
        if not loop.is_closed():
            return loop.run_until_complete
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop.run_until_complete


def settle(value: Any) -> Any:
    """Wait for a coroutine, and join the text that a generator yields."""
    if inspect.isawaitable(value):
        value = loop_runner()(value)
    if isinstance(value, AsyncIterator):
        return loop_runner()(gather(value))
    return "".join(value) if isinstance(value, Iterator) else value


def plain(value: Any) -> Any:
    """Turn dataclasses, Pydantic's models and NumPy's values into what JSON can hold."""
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return plain(dataclasses.asdict(value))
    if hasattr(value, "model_dump"):
        return plain(value.model_dump(mode="json"))
    return plain(value.tolist()) if hasattr(value, "tolist") else value


def describe(error: BaseException) -> str:
    """Give the exception, then its trace without the frames that led from here to the user's code."""
    frames = error.__traceback__
    own = (SHIM, os.path.join(os.path.dirname(inspect.__file__), "asyncio"))
    while frames and frames.tb_frame.f_code.co_filename.startswith(own):
        frames = frames.tb_next
    summary = f"{type(error).__name__}: {error}".rstrip(": ")
    trace = traceback.format_exception(type(error), error, frames, limit=-MOST_FRAMES) if frames else []
    text = re.sub(r"(?m)^ +[~^]+\n", "", "".join([summary, "\n", *trace]))
    return text.replace(f'"{FOLDER}{os.sep}', '"').strip()


def assertion_in(error: BaseException) -> str | None:
    """Give the message of a failed assertion, or else its line of code."""
    if not isinstance(error, AssertionError):
        return None
    return str(error) or traceback.extract_tb(error.__traceback__)[-1].line or "AssertionError"


def main() -> None:
    requests, replies = take_channel()

    def send(**message: object) -> None:
        # The first line break ends whatever a launcher left unfinished.
        replies.write(b"\n" + json.dumps(message, separators=(",", ":")).encode() + b"\n")
        replies.flush()

    try:
        module = load(Path(os.environ.pop("ARGATE_MODULE")))
        functions = {name: find(module, name) for name in os.environ.pop("ARGATE_FUNCTIONS").split()}
    except BaseException as error:
        send(ready=False, error=describe(error))
        return
    send(ready=True, ignores_context=all(count == 1 for _, count in functions.values()))
    for line in requests:
        request = json.loads(line)
        try:
            function, count = functions[request["function"]]
            value = function(*[request["input"], request["context"]][:count])
            send(call=request["call"], value=plain(settle(value)))
        except BaseException as error:
            send(call=request["call"], error=describe(error), assertion=assertion_in(error))


if __name__ == "__main__":
    del __file__  # This file is removed once it has loaded, and multiprocessing would look for it.
    main()

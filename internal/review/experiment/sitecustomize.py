"""Points an editable install of the checkout at argate's scratch copy. Python imports this as it starts."""

import os
import sys


def _moved(path: str) -> str:
    checkout = os.environ["ARGATE_CHECKOUT"] + os.sep
    real = os.path.realpath(path) + os.sep
    if not os.path.isabs(path) or not real.startswith(checkout):
        return path
    return os.path.normpath(os.path.join(os.environ["ARGATE_COPY"], real[len(checkout) :]))


def _redirect() -> None:
    sys.path[:] = map(_moved, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # A finder that setuptools wrote.
            for package, path in getattr(module, "MAPPING", {}).items():
                module.MAPPING[package] = _moved(path)
            for paths in getattr(module, "NAMESPACES", {}).values():
                paths[:] = map(_moved, paths)


def _run_hidden_namesake() -> None:
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    others = [path for path in sys.path if path != os.path.dirname(__file__)]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


if "ARGATE_CHECKOUT" in os.environ:
    _redirect()
_run_hidden_namesake()

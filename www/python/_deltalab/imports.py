"""What happens around an import: a clear word when the lab lacks it, and lab paths for libraries written in C."""

import functools
import importlib.abc
import importlib.machinery
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

from .paths import real_path

#: Too large to ship. The page offers to load them.
LOADABLE = ("numpy", "pandas", "pyarrow")
_OURS = ("delta", "deltalake", "pyspark")


class _LastResort(importlib.abc.MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
        package, _, inside = name.partition(".")
        if package in _OURS and inside:
            raise ModuleNotFoundError(f"The lab lacks {name}.", name=name)


class _PathAdapter(importlib.abc.MetaPathFinder):
    """pyarrow and arro3 open files without Python's help, so their paths are translated on the way in."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        adapt = _ADAPTERS.get(name)
        spec = adapt and importlib.machinery.PathFinder.find_spec(name, path)
        if not adapt or not spec or not spec.loader:
            return None
        execute = spec.loader.exec_module

        def execute_and_adapt(module: ModuleType) -> None:
            execute(module)
            adapt(vars(module))

        vars(spec.loader)["exec_module"] = execute_and_adapt
        return spec


class Untranslated(str):
    """A path within a pyarrow file system that has a root of its own."""

    __slots__ = ()


def _adapt_pyarrow_util(names: dict[str, Any]) -> None:
    if spell := names.get("_stringify_path"):
        names["_stringify_path"] = lambda it: it if isinstance(it, Untranslated) else real_path(spell(it), writes=True)


def _adapt_pyarrow(names: dict[str, Any]) -> None:
    """These two skip the function that all of pyarrow's other paths go through."""
    plain_file, memory_map = names["OSFile"], names["memory_map"]

    def new_file(cls: type, path: Any, *given: Any, **options: Any) -> Any:
        return plain_file.__new__(cls, real_path(path, writes=True), *given, **options)

    names["OSFile"] = type("OSFile", (plain_file,), {"__new__": new_file})
    names["memory_map"] = lambda path, mode="r": memory_map(real_path(path, writes=True), mode)


def _adapt_arro3(names: dict[str, Any]) -> None:
    def adapted(function: Callable[..., Any], place: int) -> Callable[..., Any]:
        @functools.wraps(function)
        def with_real_path(*given: Any, **options: Any) -> Any:
            arguments = [real_path(it, writes=place > 0) if at == place else it for at, it in enumerate(given)]
            if "file" in options:
                options["file"] = real_path(options["file"], writes=place > 0)
            return function(*arguments, **options)

        return with_real_path

    for name, function in list(names.items()):
        if name.startswith(("read_", "infer_", "write_")) and not name.endswith("_async"):
            names[name] = adapted(function, 1 if name.startswith("write_") else 0)


_ADAPTERS = {"pyarrow": _adapt_pyarrow, "pyarrow.util": _adapt_pyarrow_util, "arro3.io": _adapt_arro3}


def install() -> None:
    sys.meta_path.insert(0, _PathAdapter())
    sys.meta_path.append(_LastResort())

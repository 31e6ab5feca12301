"""Runs one cell: the engine gives its code, and is told what it printed, raised and left behind."""

import ast
import builtins
import contextlib
import io
import linecache
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import clock, endings, engine, imports, paths
from .mirror import mirror, serve_streams

#: The learner's variables, and those of a rehearsal.
_modules: dict[bool, ModuleType] = {}
#: The names under which the learner's code was compiled.
_sources: set[str] = set()


class _Output(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, *, is_error: bool) -> None:
        self._is_error = is_error
        self._pending = ""

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        self._pending += text
        if "\n" in text:
            self.flush()
        return len(text)

    def flush(self) -> None:
        text, self._pending = self._pending, ""
        if text and engine.link.exchange:
            try:
                engine.send({"print": {"text": text, "is_error": self._is_error}})
            except engine.EngineError as error:
                raise OSError(str(error)) from None

    def close(self) -> None:
        """Later cells need it still."""


_stdout, _stderr = _Output(is_error=False), _Output(is_error=True)


def install(folder: str) -> None:
    """`folder` is where storage is to be mirrored."""
    os.makedirs(folder)
    mirror.root = os.path.realpath(folder)
    paths.install()
    clock.install()
    imports.install()
    sys.stdin = io.StringIO()

    # A notebook has these without an import.
    from pyspark import dbutils
    from pyspark.sql import SparkSession

    vars(builtins).update(
        spark=SparkSession(), sc=SparkSession.sparkContext, dbutils=dbutils.DBUtils(), display=dbutils.display
    )


def run(exchange: Callable[[bytes], bytes]) -> None:
    engine.link.exchange = exchange
    try:
        cell, _ = engine.send({"begin": {}})
        module = _enter(cell)
        name = cell["script"] or f"<cell {cell['number']}>"
        raised = None
        try:
            _execute(cell["code"], name, vars(module), shows_value=not cell["script"])
        except BaseException as error:  # noqa: BLE001
            raised = endings.describe(error, name, _sources, lost_variables=cell["afresh"] and cell["number"] > 1)
        engine.send({"end": {"variables": endings.variables(vars(module)), "raised": raised}})
    finally:
        engine.link.exchange = None


def _enter(cell: dict[str, Any]) -> ModuleType:
    if cell["afresh"] or cell["rehearsing"] not in _modules:
        _modules[cell["rehearsing"]] = ModuleType("__main__")
        os.chdir("/")
        mirror.drop_empty_folders()
    mirror.pull()
    module = sys.modules["__main__"] = _modules[cell["rehearsing"]]
    if cell["script"]:
        module.__file__ = cell["script"]
    sys.argv = [cell["script"] or ""]
    return module


def _execute(code: str, name: str, names: dict[str, Any], *, shows_value: bool) -> None:
    _sources.add(name)
    linecache.cache[name] = (len(code), None, [f"{line}\n" for line in code.split("\n")], name)
    with contextlib.redirect_stdout(_stdout), contextlib.redirect_stderr(_stderr):
        try:
            tree = ast.parse(code, name)
            last = tree.body[-1] if tree.body and shows_value and not code.rstrip().endswith(";") else None
            if isinstance(last, ast.Expr):
                tree.body.pop()
            exec(compile(tree, name, "exec"), names)  # noqa: S102
            if isinstance(last, ast.Expr):
                value = eval(compile(ast.Expression(last.value), name, "eval"), names)
                if value is not None:
                    print(repr(value))
        finally:
            # A library may have written behind Python's back, so the whole folder is looked at once.
            mirror.touch("/")
            mirror.push()
            serve_streams()
            mirror.push()
            _stdout.flush()
            _stderr.flush()

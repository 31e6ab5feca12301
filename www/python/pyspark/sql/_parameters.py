"""The parameters of `spark.sql`. A value goes in as a constant, so its text can never become SQL."""

import re
import string
from collections.abc import Mapping, Sequence
from typing import Any

from _deltalab import sql

from ..errors import PySparkTypeError
from .column import Column, operand
from .dataframe import DataFrame

#: What holds no parameter: strings, quoted names, comments and `::`. Then `:name`, and `?`.
_PIECES = re.compile(
    r"""(?<!\w)[rR]'[^']*'|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|--[^\n]*|/\*.*?\*/|::|(?<![\w`]):(\w+)|(\?)""",
    re.DOTALL,
)


def bind(text: str, args: Mapping[str, Any] | Sequence[Any]) -> str:
    """A parameter that has no value is left for the parser to refuse."""
    if not isinstance(args, dict | list):
        raise PySparkTypeError("args is a dict for :name, or a list for ?.", "INVALID_TYPE")
    named, waiting = (args, []) if isinstance(args, dict) else ({}, list(args))

    def replace(piece: re.Match[str]) -> str:
        if piece[1] in named:
            return f" {operand(named[piece[1]])} "
        return f" {operand(waiting.pop(0))} " if piece[2] and waiting else piece[0]

    return _PIECES.sub(replace, text)


class Formatter(string.Formatter):
    """Fills in `{name}`. A DataFrame stands for a temporary view, which the caller makes and drops."""

    def __init__(self) -> None:
        self.views: dict[str, DataFrame] = {}

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, DataFrame):
            known = (name for name, frame in self.views.items() if frame is value)
            name = next(known, f"_pyspark_frame_{len(self.views)}")
            self.views[name] = value
            return sql.name(name)
        if isinstance(value, Column | str):
            return operand(value)
        return str(format(value, format_spec))

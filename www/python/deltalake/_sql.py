"""The package's SQL is DataFusion's, and the engine's is Spark's. They differ most in how they quote."""

import re
from collections.abc import Sequence
from typing import Any

from _deltalab import sql

_TOKEN = re.compile(r"""--[^\n]*|/\*.*?\*/|`[^`]*`|'(?P<text>(?:[^']|'')*)'|"(?P<name>(?:[^"]|"")*)["]""", re.DOTALL)
_COMPARISONS = ("=", "==", "!=", "<", "<=", ">", ">=")

Filter = tuple[str, str, Any]
#: Filters that must all hold, or a list of such lists of which one must.
Filters = Sequence[Filter] | Sequence[Sequence[Filter]]


def translate(text: str) -> str:
    def respell(token: re.Match[str]) -> str:
        if token["text"] is not None:
            return sql.string(token["text"].replace("''", "'"))
        if token["name"] is not None:
            return sql.name(token["name"].replace('""', '"'))
        return " " if token[0].startswith(("--", "/*")) else token[0]

    return _TOKEN.sub(respell, text)


def condition(predicate: str | Filters | None) -> str | None:
    """A condition in the engine's SQL, from either of the package's ways to write one."""
    if isinstance(predicate, str):
        return translate(predicate)
    if not predicate:
        return None
    groups: Any = [predicate] if isinstance(predicate[0][0], str) else predicate
    return " OR ".join("(" + " AND ".join(_comparison(*each) for each in group) + ")" for group in groups)


def _comparison(column: str, operator: str, value: Any) -> str:
    if operator in ("in", "not in"):
        listed = ", ".join(map(sql.literal, value))
        return f"{sql.name(column)} {operator} ({listed})" if listed else str(operator != "in")
    if operator not in _COMPARISONS:
        raise ValueError(f"A filter's operator is one of {', '.join(_COMPARISONS)}, in and not in: not {operator!r}.")
    if value in ("", None) and operator in ("=", "!="):
        return f"{sql.name(column)} IS {'NULL' if operator == '=' else 'NOT NULL'}"
    return f"{sql.name(column)} {operator} {sql.literal(value)}"


def assignments(updates: dict[str, str]) -> str:
    return ", ".join(f"{column_name(column)} = {translate(value)}" for column, value in updates.items())


def column_name(typed: str) -> str:
    return translate(typed) if re.search(r'[`".]', typed) else sql.name(typed)

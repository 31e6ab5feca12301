"""The arguments of `delta.tables`: checking them, and spelling them as SQL."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from _deltalab import sql
from pyspark.sql import Column
from pyspark.sql._expressions import to_sql
from pyspark.sql.column import as_column, as_sql, listed

Expression = Column | str
Values = Mapping[str, Expression]
#: Names the table that a `df.a` belongs to.
Qualify = Callable[[dict[str, Any]], str | None]

_KINDS = {str: "a string", int: "an int", bool: "a boolean", dict: "a dict"}


def check(name: str, value: Any, kind: type, error: type[Exception] = TypeError) -> None:
    if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
        raise error(f"Here {name} needs to be {_KINDS[kind]}, and {value!r} is not one.")


def names(method: str, cols: Sequence[Any]) -> list[str]:
    for name in listed(cols):
        check(f"each column of {method}", name, str)
    return [as_sql(as_column(name)) for name in listed(cols)]


def expression(value: Any, qualify: Qualify = lambda reference: None) -> str:
    if isinstance(value, Column):
        return to_sql(value._node.without("alias"), qualify)
    if not isinstance(value, str):
        raise TypeError(f"A condition must be a Spark SQL Column or a string of SQL, and {value!r} is neither.")
    # The line break ends any comment that the text closes with.
    return f"{value}\n" if "--" in value else value


def check_values(name: str, values: Any) -> Values:
    if values is None:
        raise ValueError(f"{name} cannot be None. Say what each column gets, as in {name}={{'price': 'price * 2'}}.")
    if not isinstance(values, dict):
        raise TypeError(f"{name} must be a dict from each column's name to what it gets.")
    for key, value in values.items():
        if not isinstance(key, str):
            raise TypeError(f"Keys of dict in {name} must contain only the names of columns, and {key!r} is no name.")
        if not isinstance(value, Column | str):
            raise TypeError(f"Values of dict in {name} must contain only Columns and SQL. For {value!r}, use lit().")
    return values


def assignments(values: Values, qualify: Qualify = lambda reference: None) -> str:
    if not values:
        raise ValueError("Say which columns to set, as in set={'price': 'price * 2'}.")
    return ", ".join(f"{as_sql(as_column(name))} = {expression(value, qualify)}" for name, value in values.items())


def clause(keyword: str, text: str | None) -> str:
    return "" if text is None else f" {keyword} {text}"


def properties(pairs: Mapping[str, str]) -> str:
    spelled = ", ".join(f"{sql.string(key)} = {sql.string(value)}" for key, value in pairs.items())
    return f" TBLPROPERTIES ({spelled})" if pairs else ""

"""Every function of the lab's SQL. Those that need more than a row in `_signatures` are written out here."""

import inspect
import itertools
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

from _deltalab.lacks import lacks, missing_in_module

from ..errors import PySparkTypeError, PySparkValueError
from ._expressions import Node
from ._signatures import SIGNATURES
from .column import Case, Column, as_column, as_value, call, listed, require_column
from .types import DataType
from .udf import pandas_udf, udf

if TYPE_CHECKING:
    from .dataframe import DataFrame

_lambda_depth = [0]


def col(col: str) -> Column:
    return as_column(col)


def expr(str: str) -> Column:
    return Column(Node("sql", str))


def lit(col: Any) -> Column:
    return as_value(col)


def when(condition: Column, value: Any) -> Column:
    return Case(call("case when", require_column(condition, "when"), value)._node)


def asc(col: Column | str) -> Column:
    return as_column(col).asc()


def desc(col: Column | str) -> Column:
    return as_column(col).desc()


def asc_nulls_last(col: Column | str) -> Column:
    return as_column(col).asc_nulls_last()


def desc_nulls_first(col: Column | str) -> Column:
    return as_column(col).desc_nulls_first()


def countDistinct(*cols: Column | str, col: Column | str | None = None) -> Column:
    return call("count", *map(as_column, cols if col is None else [col, *cols]), is_distinct=True)


def sum_distinct(col: Column | str) -> Column:
    return call("sum", as_column(col), is_distinct=True)


def string_agg_distinct(col: Column | str, delimiter: Any = None) -> Column:
    return call("string_agg", as_column(col), *[delimiter] * (delimiter is not None), is_distinct=True)


def listagg_distinct(col: Column | str, delimiter: Any = None) -> Column:
    return call("listagg", as_column(col), *[delimiter] * (delimiter is not None), is_distinct=True)


def mode(col: Column | str, deterministic: bool = False) -> Column:
    if deterministic:
        raise lacks("the argument `deterministic` of mode")
    return call("mode", as_column(col))


def nth_value(col: Column | str, offset: int, ignoreNulls: bool = False) -> Column:
    return call("nth_value", as_column(col), offset, ignores_nulls=ignoreNulls)


def log(arg1: Column | str | float, arg2: Column | str | None = None) -> Column:
    """With two arguments, the first is the base."""
    return call("ln", _named(arg1)) if arg2 is None else call("log", _named(arg1), as_column(arg2))


def convert_timezone(sourceTz: Column | None, targetTz: Column, sourceTs: Column | str) -> Column:
    return call("convert_timezone", *(as_column(it) for it in (sourceTz, targetTz, sourceTs) if it is not None))


def window(
    timeColumn: Column | str, windowDuration: str, slideDuration: str | None = None, startTime: str | None = None
) -> Column:
    spans = [windowDuration, slideDuration or windowDuration, startTime or "0 seconds"]
    return call("window", as_column(timeColumn), *spans)


def call_function(funcName: str, *cols: Column | str) -> Column:
    return call(funcName, *map(as_column, cols))


def call_udf(udfName: str, *cols: Column | str) -> Column:
    return call_function(udfName, *cols)


def broadcast(df: "DataFrame") -> "DataFrame":
    """A hint on how to join, which changes no row."""
    return df


def _trimmer(name: str) -> Callable[..., Column]:
    def trimmed(*given: Column | str, **named: Column | str) -> Column:
        """SQL takes the letters first, and PySpark last."""
        values = [*given, *(named[key] for key in ("col", "trim") if key in named)]
        return call(name, *(as_column(it) for it in reversed(values) if it is not None))

    return trimmed


def _named(value: Any) -> Column:
    """A column, a column's name, a Python function of columns, or else a constant."""
    if isinstance(value, str):
        return as_column(value)
    if isinstance(value, Column) or not callable(value):
        return as_value(list(value) if isinstance(value, tuple) else value)
    count = len(inspect.signature(value).parameters)
    if not 1 <= count <= 3:
        raise PySparkValueError(
            "A function given here takes 1 to 3 columns.", "WRONG_NUM_ARGS_FOR_HIGHER_ORDER_FUNCTION"
        )
    names = [f"_{letter}{_lambda_depth[0]}" for letter in "xyz"[:count]]
    _lambda_depth[0] += 1
    try:
        body = value(*(Column(Node("name", [name])) for name in names))
    finally:
        _lambda_depth[0] -= 1
    if not isinstance(body, Column):
        raise PySparkValueError(
            "A function given here must return a Column.", "HIGHER_ORDER_FUNCTION_SHOULD_RETURN_COLUMN"
        )
    return Column(Node("lambda", names, [body._node]))


def _text(value: Any) -> Column:
    if isinstance(value, dict):
        return call("map", *map(str, itertools.chain(*value.items())))
    return as_value(value._sql() if isinstance(value, DataType) else value)


def _function(name: str, in_sql: str, signature: str) -> Callable[..., Column]:
    def function(*given: Any, **named: Any) -> Column:
        rest, operands = list(given), list[Column | None]()
        for parameter in signature.split():
            head, _, default = parameter.partition("=")
            key, read = head.strip("*'?"), _text if "'" in head else _named
            if head.startswith("*"):
                operands += map(read, listed(rest))
                rest = []
            elif (rest or key in named) and (value := rest.pop(0) if rest else named.pop(key)) is not None:
                operands.append(read(value))
            elif default or head.endswith("?"):
                operands.append(as_value(json.loads(default)) if default else None)
            elif "'" in head and len(operands) < len(given):
                operands.append(as_value(None))
            else:
                raise PySparkTypeError(
                    f"{name} needs a value for {key}. For NULL, write lit(None).", "NOT_COLUMN_OR_STR"
                )
        if rest or named:
            takes = ", ".join(parameter.partition("=")[0].strip("'?") for parameter in signature.split())
            raise TypeError(f"These arguments do not fit {name}({takes}).")
        while operands and operands[-1] is None:
            operands.pop()
        return call(in_sql, *operands)

    function.__name__ = function.__qualname__ = name
    return function


column, count_distinct, sumDistinct = col, countDistinct, sum_distinct
asc_nulls_first, desc_nulls_last = asc, desc
trim, ltrim, rtrim = map(_trimmer, ["trim", "ltrim", "rtrim"])
__all__ = ["pandas_udf", "udf"]
__all__ += [
    name for name, it in list(globals().items()) if getattr(it, "__module__", "") == __name__ and name[0] != "_"
]

for _signature, _names in SIGNATURES.items():
    for _name, _, _in_sql in (each.partition(":") for each in _names.split()):
        globals()[_name] = _function(_name, _in_sql or _name, _signature)
        __all__ += [_name]  # noqa: PLE0604 (each name is a string)


def __getattr__(name: str) -> NoReturn:
    missing_in_module(globals(), name)

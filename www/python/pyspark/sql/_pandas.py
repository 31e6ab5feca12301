"""A pandas column as plain Python values."""

import importlib
from typing import Any

from . import types
from .types import DataType


def is_frame(data: Any) -> bool:
    return type(data).__module__.startswith("pandas") and hasattr(data, "columns")


def values(series: Any, kind: DataType | None = None) -> list[Any]:
    """Whatever pandas counts as missing is None, except that a column of floats keeps its NaN, as in Spark."""
    pandas = importlib.import_module("pandas")
    series = pandas.Series(series)
    has_floats = series.dtype.kind == "f" and not pandas.api.types.is_extension_array_dtype(series.dtype)
    if has_floats and (kind is None or isinstance(kind, types.FloatType | types.DoubleType)):
        return list(series.tolist())
    wants_whole = has_floats and isinstance(kind, types.IntegralType)
    found = [None if is_missing else _plain(it) for it, is_missing in zip(series.tolist(), series.isna(), strict=True)]
    return [int(it) if it is not None and it.is_integer() else it for it in found] if wants_whole else found


def _plain(value: Any) -> Any:
    if hasattr(value, "to_pydatetime"):
        return value.to_pydatetime(warn=False)
    if hasattr(value, "to_pytimedelta"):
        return value.to_pytimedelta()
    return value.tolist() if type(value).__module__ == "numpy" else value


def type_of_empty(series: Any) -> DataType | None:
    """The type of a column that has no value to tell it by, if its dtype says."""
    by_kind = {
        "i": types.LongType,
        "u": types.LongType,
        "f": types.DoubleType,
        "b": types.BooleanType,
        "M": types.TimestampType,
    }
    kind = types.StringType if str(series.dtype).startswith("str") else by_kind.get(series.dtype.kind)
    return kind() if kind else None

"""The schema that Spark infers for Python's rows."""

import datetime
import decimal
from collections.abc import Sequence
from typing import Any

from ..errors import PySparkTypeError, PySparkValueError
from . import types
from .types import ArrayType, DataType, MapType, NullType, StructField, StructType

_PLAIN: dict[type, DataType] = {
    bool: types.BooleanType(),
    int: types.LongType(),
    float: types.DoubleType(),
    str: types.StringType(),
    bytes: types.BinaryType(),
    bytearray: types.BinaryType(),
    decimal.Decimal: types.DecimalType(38, 18),
    datetime.datetime: types.TimestampType(),
    datetime.date: types.DateType(),
    datetime.timedelta: types.DayTimeIntervalType(),
}


def columns(rows: Sequence[Any]) -> dict[str, list[Any]]:
    """Each column's values, by its name. A row that lacks a column has None there."""
    if set(map(type, rows)) <= {tuple, list}:
        widths = set(map(len, rows))
        if len(widths) > 1:
            message = f"One row has {min(widths)} values, and another has {max(widths)}."
            raise PySparkValueError(message, "AXIS_LENGTH_MISMATCH")
        return {f"_{at + 1}": [row[at] for row in rows] for at in range(max(widths, default=0))}
    named = list(map(_named, rows))
    return {name: [row.get(name) for row in named] for name in dict.fromkeys(name for row in named for name in row)}


def _named(row: Any) -> dict[str, Any]:
    if isinstance(row, tuple | list):
        names = getattr(row, "__fields__", None) or getattr(row, "_fields", [f"_{at + 1}" for at in range(len(row))])
        return dict(zip(names, row, strict=True))
    if not isinstance(row, dict) and not hasattr(row, "__dict__"):
        message = f"Each row is a tuple, a dict or a Row, not a {type(row).__name__}. For one column, write (1,)."
        raise PySparkTypeError(message, "CANNOT_INFER_SCHEMA_FOR_TYPE")
    return dict(sorted((row if isinstance(row, dict) else vars(row)).items()))


def field(name: str, values: Sequence[Any]) -> StructField:
    kind = _infer(values)
    if _has_void(kind):
        raise PySparkValueError(
            f"{name} holds too little but None to tell its type. Give a schema.", "CANNOT_DETERMINE_TYPE"
        )
    return StructField(name, kind)


def _has_void(kind: DataType) -> bool:
    match kind:
        case ArrayType():
            return _has_void(kind.elementType)
        case MapType():
            return _has_void(kind.keyType) or _has_void(kind.valueType)
        case StructType():
            return any(_has_void(field.dataType) for field in kind)
    return isinstance(kind, NullType)


def _infer(values: Sequence[Any]) -> DataType:
    found = set(map(type, values)) - {type(None)}
    plain = {next((kind for python, kind in _PLAIN.items() if issubclass(it, python)), None) for it in found}
    if None not in plain and (len(plain) < 2 or types.StringType() in plain):
        return types.StringType() if len(plain) > 1 else next(iter(plain), None) or NullType()
    values = [value for value in values if value is not None]
    if all(issubclass(it, list) for it in found):
        return ArrayType(_infer([item for value in values for item in value]))
    if all(issubclass(it, dict) for it in found):
        keys, items = [key for value in values for key in value], [it for value in values for it in value.values()]
        return MapType(_infer(keys), _infer(items))
    if all(issubclass(it, tuple) for it in found):
        return StructType([StructField(name, _infer(members)) for name, members in columns(values).items()])
    names = " and ".join(sorted(it.__name__ for it in found))
    condition = "CANNOT_MERGE_TYPE" if len(found) > 1 else "CANNOT_INFER_TYPE_FOR_FIELD"
    raise PySparkTypeError(f"No one type fits a column of {names}.", condition)

"""Python's values as Arrow arrays, checked as Spark checks them. `src/lab/python/spark/rows.rs` finishes the types."""

import datetime
import decimal
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from arro3 import core
from arro3.core import Array, Table

from _deltalab import engine

from ..errors import PySparkTypeError, PySparkValueError
from . import types
from .types import ArrayType, DataType, MapType, StructField, StructType

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
_MICROSECOND = datetime.timedelta(microseconds=1)
_BITS: dict[type, int] = {types.ByteType: 8, types.ShortType: 16, types.IntegerType: 32, types.LongType: 64}


def _instant(value: datetime.datetime) -> int:
    """A naive time is in Python's own zone, which is UTC."""
    return ((value if value.tzinfo else value.replace(tzinfo=datetime.UTC)) - _EPOCH) // _MICROSECOND


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else "NaN" if value != value else str(value)  # noqa: PLR0124


#: For each type: the Python types that it takes, Arrow's type on the way, and how a value gets there.
_PLAIN: dict[type, tuple[Any, str, Callable[[Any], Any] | None]] = {
    types.NullType: ((), "bool", None),
    types.BooleanType: (bool, "bool", None),
    **dict.fromkeys(_BITS, (int, "int64", None)),
    types.FloatType: (float, "float64", None),
    types.DoubleType: (float, "float64", None),
    types.DecimalType: (decimal.Decimal, "string", lambda value: f"{value:f}" if value.is_finite() else None),
    types.BinaryType: (bytes | bytearray, "binary", bytes),
    types.DateType: (datetime.date, "int32", lambda value: value.toordinal() - _EPOCH.toordinal()),
    types.TimestampType: (datetime.datetime, "int64", _instant),
    types.TimestampNTZType: (datetime.datetime, "int64", lambda value: _instant(value.replace(tzinfo=None))),
    types.DayTimeIntervalType: (datetime.timedelta, "int64", lambda value: value // _MICROSECOND),
}


def table(arrays: list[Array]) -> Table:
    arrays = arrays or [Array([], core.DataType.bool())]
    return Table.from_arrays(arrays, names=list(map(str, range(len(arrays)))))


def columns_of(rows: Sequence[Any], schema: StructType) -> list[Sequence[Any]]:
    """A tuple or a list goes by position. A dict, or any other object, goes by name."""
    names, kinds = schema.names, set(map(type, rows))
    if not all(issubclass(kind, tuple | list) for kind in kinds):
        rows = [row if isinstance(row, tuple | list) else list(map(_members(row).get, names)) for row in rows]
    for width in set(map(len, rows)) - {len(names)}:
        message = f"A row has {width} values, and the schema has {len(names)} columns."
        raise PySparkValueError(message, "FIELD_STRUCT_LENGTH_MISMATCH")
    return [[row[at] for row in rows] for at in range(len(names))]


def _members(row: Any) -> dict[str, Any]:
    if not isinstance(row, dict) and not hasattr(row, "__dict__"):
        message = f"Each row is a tuple, a dict or a Row, not a {type(row).__name__}. For one column, write (1,)."
        raise PySparkTypeError(message, "FIELD_DATA_TYPE_UNACCEPTABLE")
    return row if isinstance(row, dict) else vars(row)


def of_field(values: Sequence[Any], field: StructField) -> Array:
    return _Column(field.name).array(values, field.dataType, nullable=field.nullable)


def of_results(values: Sequence[Any], kind: DataType, function: str) -> Array:
    return _Column(function, is_udf=True).array(values, kind)


@dataclass
class _Column:
    name: str
    #: A UDF's value of the wrong type is NULL, where a row's is an error.
    is_udf: bool = False

    def array(self, values: Sequence[Any], kind: DataType, *, nullable: bool = True) -> Array:
        found = set(map(type, values))
        if type(None) in found and not nullable and not self.is_udf:
            raise PySparkValueError(f"{self.name} is NOT NULL, and a row has None.", "FIELD_NOT_NULLABLE_WITH_NAME")
        found.discard(type(None))
        if isinstance(kind, types.StringType | types.VarcharType | types.CharType):
            texts = values if found <= {str} else [None if value is None else _text(value) for value in values]
            return Array(list(texts), core.DataType.string())
        if isinstance(kind, StructType):
            return self._structs(self._only(values, found, tuple | list | dict if self.is_udf else object, kind), kind)
        if isinstance(kind, ArrayType | MapType):
            return self._lists(
                self._only(values, found, dict if isinstance(kind, MapType) else list | tuple, kind), kind
            )
        accepted, wire, convert = _PLAIN.get(type(kind), ((), "bool", None))
        values = self._only(values, found, accepted, kind)
        if type(kind) in _BITS:
            values = self._bounded(values, _BITS[type(kind)], kind)
        plain = [None if value is None else convert(value) for value in values] if convert else list(values)
        return Array(plain, getattr(core.DataType, wire)())

    def _only(self, values: Sequence[Any], found: set[type], accepted: Any, kind: DataType) -> Sequence[Any]:
        misfits = {it for it in found if not issubclass(it, accepted) or (it is bool and accepted is int)}
        if not misfits:
            return values
        first = next(value for value in values if type(value) in misfits)
        fault = f"{kind.simpleString()}, which does not take the {type(first).__name__} {first!r}"
        if not self.is_udf:
            raise PySparkTypeError(f"The column {self.name} is {fault}.", "FIELD_DATA_TYPE_UNACCEPTABLE_WITH_NAME")
        engine.note(f"The UDF {self.name} is declared as {fault}. As in Spark, such a result is NULL.")
        return [None if type(value) in misfits else value for value in values]

    def _bounded(self, values: Sequence[Any], bits: int, kind: DataType) -> Sequence[Any]:
        present, half = [value for value in values if value is not None], 1 << (bits - 1)
        if not present or -half <= min(present) <= max(present) < half:
            return values
        if self.is_udf:
            engine.note(
                f"The UDF {self.name} gave a number too large for {kind.simpleString()}. As in Spark, it wraps round."
            )
            return [None if value is None else (value + half) % (2 * half) - half for value in values]
        message = f"The column {self.name} is {kind.simpleString()}, which holds only {-half} to {half - 1}."
        raise PySparkValueError(message, "VALUE_OUT_OF_BOUNDS")

    def _lists(self, values: Sequence[Any], kind: ArrayType | MapType) -> Array:
        if isinstance(kind, MapType):
            pair = [
                StructField("key", kind.keyType, False),
                StructField("value", kind.valueType, kind.valueContainsNull),
            ]
            items = self._structs([item for value in values if value for item in value.items()], StructType(pair))
        else:
            flat = [item for value in values if value for item in value]
            items = self.array(flat, kind.elementType, nullable=kind.containsNull)
        offsets = Array([0, *itertools.accumulate(len(value or ()) for value in values)], core.DataType.int32())
        return core.list_array(offsets, items, mask=_nulls(values))

    def _structs(self, values: Sequence[Any], kind: StructType) -> Array:
        if not kind.fields:
            return Array([None if value is None else True for value in values], core.DataType.bool())
        blank, members = (None,) * len(kind), []
        for column, field in zip(columns_of([blank if it is None else it for it in values], kind), kind, strict=True):
            if not field.nullable:
                self.array(
                    [it for it, whole in zip(column, values, strict=True) if whole is not None],
                    field.dataType,
                    nullable=False,
                )
            members.append(self.array(column, field.dataType))
        fields = [core.Field(str(at), member.type) for at, member in enumerate(members)]
        return core.struct_array(members, fields=fields, mask=_nulls(values))


def _nulls(values: Sequence[Any]) -> Array:
    return Array([value is None for value in values], core.DataType.bool())

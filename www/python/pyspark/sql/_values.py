"""Between Python's values and a DataFrame's: inferring types, spelling rows as SQL, and reading them back."""

import datetime
import decimal
from collections.abc import Iterable, Sequence
from typing import Any

from _deltalab import arrow, sql

from .._engine import request
from ..errors import ParseException, PySparkTypeError, PySparkValueError
from . import types
from .types import ArrayType, DataType, MapType, NullType, Row, StructField, StructType

#: For each Python type, the column type that it is taken for, and then the others that accept it.
_PLAIN: dict[type, list[DataType]] = {
    bool: [types.BooleanType()],
    int: [types.LongType(), types.IntegerType(), types.ShortType(), types.ByteType()],
    float: [types.DoubleType(), types.FloatType()],
    str: [types.StringType()],
    bytes: [types.BinaryType()],
    bytearray: [types.BinaryType()],
    decimal.Decimal: [types.DecimalType(38, 18)],
    datetime.datetime: [types.TimestampType(), types.TimestampNTZType(), types.DateType()],
    datetime.date: [types.DateType()],
}


def _plain_types(value: object) -> list[DataType]:
    return next((kinds for python, kinds in _PLAIN.items() if isinstance(value, python)), [])


def parse_schema(text: str) -> Any:
    """A list of columns such as `id INT, name STRING`, or one type."""
    try:
        return types.from_log(request("type", text=f"STRUCT<{text}>")[0])
    except ParseException:
        return types.from_log(request("type", text=text)[0])


def _named(row: Any) -> dict[str, Any]:
    if isinstance(row, dict):
        return dict(sorted(row.items()))
    if not isinstance(row, tuple | list):
        message = f"Each row is a tuple, a dict or a Row, not a {type(row).__name__}. For one column, write (1,)."
        raise PySparkTypeError(message, "CANNOT_INFER_SCHEMA_FOR_TYPE")
    names = getattr(row, "__fields__", None) or getattr(row, "_fields", [f"_{at + 1}" for at in range(len(row))])
    return dict(zip(names, row, strict=True))


def infer_schema(rows: Iterable[Any]) -> StructType:
    columns: dict[str, list[Any]] = {}
    for row in rows:
        for name, value in _named(row).items():
            columns.setdefault(name, []).append(value)
    return StructType([StructField(name, _infer(values)) for name, values in columns.items()])


def _infer(values: list[Any]) -> DataType:
    values = [value for value in values if value is not None]
    if not values:
        return NullType()
    if all(isinstance(value, list) for value in values):
        return ArrayType(_infer([item for value in values for item in value]))
    if all(isinstance(value, dict) for value in values):
        keys, items = [key for value in values for key in value], [it for value in values for it in value.values()]
        return MapType(_infer(keys), _infer(items))
    if all(isinstance(value, tuple) for value in values):
        return infer_schema(values)
    kinds = {kind for value in values for kind in _plain_types(value)[:1] or [NullType()]}
    if types.StringType() in kinds:
        return types.StringType()
    if len(kinds) > 1 or NullType() in kinds:
        found = " and ".join(sorted({type(value).__name__ for value in values}))
        raise PySparkTypeError(f"No one type fits a column of {found}.", "CANNOT_MERGE_TYPE")
    return kinds.pop()


def as_query(rows: Sequence[Any], schema: StructType) -> str:
    """A query that gives just these rows."""
    listed = ", ".join(f"({', '.join(_spell_fields(row, schema))})" for row in rows or [[None] * len(schema)])
    columns = ", ".join(f"col{at + 1} AS {sql.name(name)}" for at, name in enumerate(schema.names))
    return f"SELECT {columns} FROM VALUES {listed}{'' if rows else ' WHERE false'}"


def _spell_fields(row: Any, schema: StructType) -> list[str]:
    values = [row.get(name) for name in schema.names] if isinstance(row, dict) else list(_named(row).values())
    if len(values) != len(schema):
        message = f"A row has {len(values)} values, and the schema has {len(schema)} columns."
        raise PySparkValueError(message, "FIELD_STRUCT_LENGTH_MISMATCH")
    return [_spell(value, field.dataType, field.name) for value, field in zip(values, schema, strict=True)]


def _spell(value: Any, kind: DataType, column: str) -> str:
    match kind:
        case _ if value is None:
            spelled = "NULL"
        case ArrayType() if isinstance(value, list | tuple):
            spelled = f"array({', '.join(_spell(item, kind.elementType, column) for item in value)})"
        case MapType() if isinstance(value, dict):
            keys, items = kind.keyType, kind.valueType
            pairs = (f"{_spell(key, keys, column)}, {_spell(item, items, column)}" for key, item in value.items())
            spelled = f"map({', '.join(pairs)})"
        case StructType():
            spelled = f"struct({', '.join(_spell_fields(value, kind))})"
        case types.StringType():
            return sql.string(str(value).lower() if isinstance(value, bool) else str(value))
        case types.TimestampNTZType() | types.DateType() if isinstance(value, datetime.datetime):
            spelled = sql.string(value.isoformat(" "))
        case _ if any(type(kind) is type(accepted) for accepted in _plain_types(value)):
            spelled = sql.literal(value)
        case _:
            message = f"The column {column} is {kind}, which does not take the {type(value).__name__} {value!r}."
            raise PySparkTypeError(message, "FIELD_DATA_TYPE_UNACCEPTABLE_WITH_NAME")
    return spelled if isinstance(kind, NullType) else f"CAST({spelled} AS {kind._sql()})"


def read_rows(content: bytes, schema: StructType) -> list[Row]:
    table = arrow.decode(content)
    columns = [
        [None] * table.num_rows if isinstance(field.dataType, NullType) else table.column(at).to_pylist()
        for at, field in enumerate(schema)
    ]
    return [_read_fields(values, schema) for values in zip(*columns, strict=True)]


def _read_fields(values: Iterable[Any], schema: StructType) -> Row:
    return Row(*schema.names)(*(_read(value, field.dataType) for value, field in zip(values, schema, strict=True)))


def _read(value: Any, kind: DataType) -> Any:
    match kind:
        case _ if value is None:
            return None
        case ArrayType():
            return [_read(item, kind.elementType) for item in value]
        case MapType():
            return {_read(key, kind.keyType): _read(item, kind.valueType) for key, item in value}
        case StructType():
            return _read_fields(value.values(), kind)
        case types.TimestampType():
            return value.replace(tzinfo=None)
        case types.BinaryType():
            return bytearray(value)
    return value

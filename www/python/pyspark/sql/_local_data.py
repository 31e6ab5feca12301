"""`createDataFrame`: Python's rows, or a pandas DataFrame, on their way to the engine."""

from collections.abc import Iterable, Sequence
from typing import Any

from _deltalab import arrow

from .._engine import exchange
from ..errors import PySparkTypeError, PySparkValueError
from . import _arrays, _inference, _pandas, types
from .types import DataType, StructField, StructType

MAX_ROWS = 5_000_000

Schema = DataType | str | Sequence[str] | None


def make_frame(data: Iterable[Any], schema: Schema) -> int:
    typed = types.parse(schema) if isinstance(schema, str) else schema
    if not isinstance(typed, DataType | list | tuple | None):
        raise PySparkTypeError("A schema is a StructType, its text, or a list of names.", "NOT_LIST_OR_NONE_OR_STRUCT")
    if hasattr(data, "__arrow_c_stream__") and not _pandas.is_frame(data):
        given = arrow.decode(arrow.encode(data))
        typed = typed or given.column_names
        data = zip(*(given.column(at).to_pylist() for at in range(given.num_columns)), strict=True)
    fields, columns, count = _of_pandas(data, typed) if _pandas.is_frame(data) else _of_rows(data, typed)
    arrays = [_arrays.of_field(values, field) for values, field in zip(columns, fields, strict=True)]
    arguments = {"schema": fields.jsonValue(), "sql_type": fields._sql(), "count": count}
    return int(exchange("local_rows", arguments, arrow.encode(_arrays.table(arrays))).value)


def _check_count(count: int) -> None:
    if count > MAX_ROWS:
        raise PySparkValueError(f"In the lab, createDataFrame takes at most {MAX_ROWS} rows.", "LAB_LIMIT_EXCEEDED")


def _of_rows(data: Iterable[Any], schema: Any) -> tuple[StructType, Sequence[Sequence[Any]], int]:
    rows = [row for row, _ in zip(data, range(MAX_ROWS + 1), strict=False)]
    _check_count(len(rows))
    if isinstance(schema, StructType):
        return schema, _arrays.columns_of(rows, schema), len(rows)
    if isinstance(schema, DataType):
        return StructType([StructField("value", schema)]), [rows], len(rows)
    if not rows:
        raise PySparkValueError("With no rows, the schema must give the types.", "CANNOT_INFER_EMPTY_SCHEMA")
    columns = _inference.columns(rows)
    names = _names(schema, list(columns))
    return StructType(list(map(_inference.field, names, columns.values()))), list(columns.values()), len(rows)


def _of_pandas(data: Any, schema: Any) -> tuple[StructType, Sequence[Sequence[Any]], int]:
    _check_count(len(data))
    series = [data.iloc[:, at] for at in range(len(data.columns))]
    if isinstance(schema, DataType):
        fields = schema if isinstance(schema, StructType) else StructType([StructField("value", schema)])
        if len(fields) != len(series):
            message = f"The pandas DataFrame has {len(series)} columns, and the schema has {len(fields)}."
            raise PySparkValueError(message, "FIELD_STRUCT_LENGTH_MISMATCH")
        return fields, [_pandas.values(it, field.dataType) for it, field in zip(series, fields, strict=True)], len(data)
    fields, columns = StructType(), list(map(_pandas.values, series))
    for name, each, values in zip(_names(schema, list(map(str, data.columns))), series, columns, strict=True):
        kind = _pandas.type_of_empty(each) if all(value is None for value in values) else None
        fields.add(StructField(name, kind) if kind else _inference.field(name, values))
    return fields, columns, len(data)


def _names(given: Sequence[str] | None, inferred: list[str]) -> list[str]:
    given = list(given or [])
    if len(given) > len(inferred):
        raise PySparkValueError(f"There are {len(given)} names for {len(inferred)} columns.", "AXIS_LENGTH_MISMATCH")
    return given + inferred[len(given) :]

"""The engine's rows as Python's values."""

from collections.abc import Callable, Sequence
from typing import Any

from _deltalab import arrow

from . import types
from .types import ArrayType, DataType, MapType, NullType, Row, StructType


def read_columns(content: bytes, kinds: Sequence[DataType]) -> list[list[Any]]:
    if not kinds:
        return []
    table = arrow.decode(content)
    columns: list[Any] = []
    for at, kind in enumerate(kinds):
        values = [None] * table.num_rows if isinstance(kind, NullType) else table.column(at).to_pylist()
        read = _reader(kind)
        columns.append(values if read is _as_it_is else list(map(read, values)))
    return columns


def read_rows(content: bytes, schema: StructType, count: int) -> list[Row]:
    columns, make = read_columns(content, [field.dataType for field in schema]), _row_maker(schema.names)
    return list(map(make, zip(*columns, strict=True) if columns else [()] * count))


def _row_maker(names: list[str]) -> Callable[[Any], Row]:
    def make(values: Any) -> Row:
        row = tuple.__new__(Row, values)
        row.__fields__ = names
        return row

    return make


def _as_it_is(value: Any) -> Any:
    return value


def _reader(kind: DataType) -> Callable[[Any], Any]:
    match kind:
        case ArrayType():
            element = _reader(kind.elementType)
            return lambda items: items and list(map(element, items))
        case MapType():
            key, item = _reader(kind.keyType), _reader(kind.valueType)
            return lambda pairs: None if pairs is None else {key(left): item(right) for left, right in pairs}
        case StructType():
            make, readers = _row_maker(kind.names), [(field.name, _reader(field.dataType)) for field in kind]
            return lambda members: None if members is None else make([read(members[name]) for name, read in readers])
        case types.TimestampType():
            return lambda time: time and time.replace(tzinfo=None)
        case types.BinaryType():
            return lambda content: None if content is None else bytearray(content)
    return _as_it_is

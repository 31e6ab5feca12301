"""Column types, and `Row`."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar, Self

from _deltalab import sql


class DataType:
    #: What SQL calls it.
    _sql_name: ClassVar[str]

    @classmethod
    def typeName(cls) -> str:
        """What a table's log calls it."""
        return cls.__name__.removesuffix("Type").lower().replace("ntz", "_ntz").replace("null", "void")

    def simpleString(self) -> str:
        return self._sql_name

    def _sql(self) -> str:
        return self.simpleString()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, vars(self).values()))})"

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(repr(self))


class NullType(DataType):
    _sql_name = "void"


class StringType(DataType):
    _sql_name = "string"


class BinaryType(DataType):
    _sql_name = "binary"


class VariantType(DataType):
    _sql_name = "variant"


class BooleanType(DataType):
    _sql_name = "boolean"


class ByteType(DataType):
    _sql_name = "tinyint"


class ShortType(DataType):
    _sql_name = "smallint"


class IntegerType(DataType):
    _sql_name = "int"


class LongType(DataType):
    _sql_name = "bigint"


class FloatType(DataType):
    _sql_name = "float"


class DoubleType(DataType):
    _sql_name = "double"


class DateType(DataType):
    _sql_name = "date"


class TimestampType(DataType):
    _sql_name = "timestamp"


class TimestampNTZType(DataType):
    _sql_name = "timestamp_ntz"


class DayTimeIntervalType(DataType):
    _sql_name = "interval day to second"


class DecimalType(DataType):
    def __init__(self, precision: int = 10, scale: int = 0) -> None:
        self.precision, self.scale = precision, scale

    def simpleString(self) -> str:
        return f"decimal({self.precision},{self.scale})"

    def __repr__(self) -> str:
        return f"DecimalType({self.precision},{self.scale})"


class ArrayType(DataType):
    def __init__(self, elementType: DataType, containsNull: bool = True) -> None:
        self.elementType, self.containsNull = elementType, containsNull

    def simpleString(self) -> str:
        return f"array<{self.elementType.simpleString()}>"

    def _sql(self) -> str:
        return f"array<{self.elementType._sql()}>"


class MapType(DataType):
    def __init__(self, keyType: DataType, valueType: DataType, valueContainsNull: bool = True) -> None:
        self.keyType, self.valueType, self.valueContainsNull = keyType, valueType, valueContainsNull

    def simpleString(self) -> str:
        return f"map<{self.keyType.simpleString()},{self.valueType.simpleString()}>"

    def _sql(self) -> str:
        return f"map<{self.keyType._sql()},{self.valueType._sql()}>"


class StructField(DataType):
    def __init__(self, name: str, dataType: DataType, nullable: bool = True) -> None:
        self.name, self.dataType, self.nullable = name, dataType, nullable

    def simpleString(self) -> str:
        return f"{self.name}:{self.dataType.simpleString()}"

    def _sql(self) -> str:
        return f"{sql.name(self.name)}:{self.dataType._sql()}"


class StructType(DataType):
    def __init__(self, fields: list[StructField] | None = None) -> None:
        self.fields = list(fields or [])

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    def fieldNames(self) -> list[str]:
        return self.names

    def add(self, field: StructField | str, data_type: DataType | str = "string", nullable: bool = True) -> Self:
        if isinstance(field, str):
            field = StructField(field, from_log(data_type) if isinstance(data_type, str) else data_type, nullable)
        self.fields.append(field)
        return self

    def simpleString(self) -> str:
        return f"struct<{','.join(field.simpleString() for field in self.fields)}>"

    def _sql(self) -> str:
        return f"struct<{','.join(field._sql() for field in self.fields)}>"

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __getitem__(self, key: str | int) -> StructField:
        return self.fields[key] if isinstance(key, int) else {field.name: field for field in self.fields}[key]


def from_log(spelled: Any) -> Any:
    """A type from the way that a table's log spells it."""
    match spelled:
        case {"type": "array"}:
            return ArrayType(from_log(spelled["elementType"]))
        case {"type": "map"}:
            return MapType(from_log(spelled["keyType"]), from_log(spelled["valueType"]))
        case {"type": "struct"}:
            return StructType([StructField(field["name"], from_log(field["type"])) for field in spelled["fields"]])
    if spelled.startswith("decimal"):
        return DecimalType(*map(int, re.findall(r"\d+", spelled)))
    if spelled.startswith("interval"):
        return DayTimeIntervalType()
    return {kind.typeName(): kind for kind in DataType.__subclasses__()}[spelled]()


class Row(tuple[Any, ...]):
    """`Row(id=1)` is a row. `Row("id")` is a maker of rows with that column."""

    __fields__: list[str]

    def __new__(cls, *values: Any, **named: Any) -> Self:
        row = super().__new__(cls, named.values() if named else values)
        if named:
            row.__fields__ = list(named)
        return row

    def __call__(self, *values: Any) -> "Row":
        row = Row(*values)
        row.__fields__ = list(self)
        return row

    def asDict(self, recursive: bool = False) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, list):
                return [plain(item) for item in value]
            return value.asDict(True) if isinstance(value, Row) else value

        return dict(zip(self.__fields__, map(plain, self) if recursive else self, strict=True))

    def __getitem__(self, key: Any) -> Any:
        return self.asDict()[key] if isinstance(key, str) else super().__getitem__(key)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self.__fields__:
            raise AttributeError(f"The row has no column {name}.")
        return self[name]

    def __contains__(self, name: object) -> bool:
        return name in getattr(self, "__fields__", tuple(self))

    def __repr__(self) -> str:
        if not hasattr(self, "__fields__"):
            return f"<Row({', '.join(map(repr, self))})>"
        return f"Row({', '.join(f'{name}={value!r}' for name, value in zip(self.__fields__, self, strict=True))})"


__all__ = ["DataType", "Row"]
__all__ += [kind.__name__ for kind in DataType.__subclasses__()]

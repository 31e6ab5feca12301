"""Column types, and `Row`."""

import json
import re
from collections.abc import Iterator
from typing import Any, ClassVar, Self

from _deltalab import sql

from .._engine import ask
from ..errors import ParseException, PySparkIndexError, PySparkKeyError, PySparkTypeError, PySparkValueError
from ._row import Row


class DataType:
    #: What SQL calls it.
    _sql_name: ClassVar[str]

    @classmethod
    def typeName(cls) -> str:
        """What a table's log calls it."""
        return cls.__name__.removesuffix("Type").lower().replace("ntz", "_ntz").replace("null", "void")

    @classmethod
    def fromDDL(cls, ddl: str) -> Any:
        return parse(ddl)

    def simpleString(self) -> str:
        return self._sql_name

    def jsonValue(self) -> Any:
        return self.simpleString() if vars(self) else self.typeName()

    def json(self) -> str:
        return json.dumps(self.jsonValue(), separators=(",", ":"), sort_keys=True)

    def _sql(self) -> str:
        return self.simpleString()

    def _ddl(self) -> str:
        return self.simpleString().upper()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, vars(self).values()))})"

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(repr(self))


class AtomicType(DataType):
    """Any type that holds no other."""


class NumericType(AtomicType):
    """Any type of number."""


class IntegralType(NumericType):
    """Any type of whole number."""


class FractionalType(NumericType):
    """Any other type of number."""


class NullType(DataType):
    _sql_name = "void"


class StringType(AtomicType):
    _sql_name = "string"


class CharType(AtomicType):
    def __init__(self, length: int) -> None:
        self.length = length

    def simpleString(self) -> str:
        return f"char({self.length})"


class VarcharType(AtomicType):
    def __init__(self, length: int) -> None:
        self.length = length

    def simpleString(self) -> str:
        return f"varchar({self.length})"


class BinaryType(AtomicType):
    _sql_name = "binary"


class VariantType(AtomicType):
    _sql_name = "variant"


class BooleanType(AtomicType):
    _sql_name = "boolean"


class ByteType(IntegralType):
    _sql_name = "tinyint"


class ShortType(IntegralType):
    _sql_name = "smallint"


class IntegerType(IntegralType):
    _sql_name = "int"


class LongType(IntegralType):
    _sql_name = "bigint"


class FloatType(FractionalType):
    _sql_name = "float"


class DoubleType(FractionalType):
    _sql_name = "double"


class DateType(AtomicType):
    _sql_name = "date"


class TimestampType(AtomicType):
    _sql_name = "timestamp"


class TimestampNTZType(AtomicType):
    _sql_name = "timestamp_ntz"


class _IntervalType(AtomicType):
    _UNITS: ClassVar[list[str]]

    def __init__(self, startField: int | None = None, endField: int | None = None) -> None:
        last = len(self._UNITS) - 1 if startField is None else startField
        self.startField, self.endField = startField or 0, last if endField is None else endField

    def simpleString(self) -> str:
        return "interval " + " to ".join(dict.fromkeys([self._UNITS[self.startField], self._UNITS[self.endField]]))


class DayTimeIntervalType(_IntervalType):
    _UNITS: ClassVar[list[str]] = ["day", "hour", "minute", "second"]
    DAY, HOUR, MINUTE, SECOND = range(4)


class YearMonthIntervalType(_IntervalType):
    _UNITS: ClassVar[list[str]] = ["year", "month"]
    YEAR, MONTH = range(2)


class DecimalType(FractionalType):
    def __init__(self, precision: int = 10, scale: int = 0) -> None:
        self.precision, self.scale = precision, scale

    def simpleString(self) -> str:
        return f"decimal({self.precision},{self.scale})"

    def __repr__(self) -> str:
        return f"DecimalType({self.precision},{self.scale})"


def _checked(kind: Any) -> DataType:
    if not isinstance(kind, DataType):
        raise PySparkTypeError(
            f"A type is needed here, such as StringType() with its brackets, not {kind!r}.", "NOT_INSTANCE_OF"
        )
    return kind


class ArrayType(DataType):
    def __init__(self, elementType: DataType, containsNull: bool = True) -> None:
        self.elementType, self.containsNull = _checked(elementType), containsNull

    def simpleString(self) -> str:
        return f"array<{self.elementType.simpleString()}>"

    def jsonValue(self) -> Any:
        return {"type": "array", "elementType": self.elementType.jsonValue(), "containsNull": self.containsNull}

    def _sql(self) -> str:
        return f"array<{self.elementType._sql()}>"

    def _ddl(self) -> str:
        return f"ARRAY<{self.elementType._ddl()}>"


class MapType(DataType):
    def __init__(self, keyType: DataType, valueType: DataType, valueContainsNull: bool = True) -> None:
        self.keyType, self.valueType, self.valueContainsNull = _checked(keyType), _checked(valueType), valueContainsNull

    def simpleString(self) -> str:
        return f"map<{self.keyType.simpleString()},{self.valueType.simpleString()}>"

    def jsonValue(self) -> Any:
        parts = {"keyType": self.keyType.jsonValue(), "valueType": self.valueType.jsonValue()}
        return {"type": "map", **parts, "valueContainsNull": self.valueContainsNull}

    def _sql(self) -> str:
        return f"map<{self.keyType._sql()},{self.valueType._sql()}>"

    def _ddl(self) -> str:
        return f"MAP<{self.keyType._ddl()}, {self.valueType._ddl()}>"


class StructField(DataType):
    def __init__(
        self, name: str, dataType: DataType, nullable: bool = True, metadata: dict[str, Any] | None = None
    ) -> None:
        self.name, self.dataType, self.nullable, self.metadata = name, _checked(dataType), nullable, metadata or {}

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> Self:
        return cls(json["name"], from_log(json["type"]), json.get("nullable", True), json.get("metadata"))

    def simpleString(self) -> str:
        return f"{self.name}:{self.dataType.simpleString()}"

    def jsonValue(self) -> Any:
        return {
            "name": self.name,
            "type": self.dataType.jsonValue(),
            "nullable": self.nullable,
            "metadata": self.metadata,
        }

    def _sql(self) -> str:
        return f"{sql.name(self.name)}:{self.dataType._sql()}"

    def _ddl(self, separator: str = ": ") -> str:
        name = self.name if re.fullmatch(r"[A-Za-z_]\w*", self.name, re.ASCII) else sql.name(self.name)
        comment = f" COMMENT {sql.string(self.metadata['comment'])}" if "comment" in self.metadata else ""
        return f"{name}{separator}{self.dataType._ddl()}{'' if self.nullable else ' NOT NULL'}{comment}"

    def __repr__(self) -> str:
        return f"StructField({self.name!r}, {self.dataType!r}, {self.nullable})"


class StructType(DataType):
    def __init__(self, fields: list[StructField] | None = None) -> None:
        self.fields = list(fields or [])

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> Self:
        return cls(list(map(StructField.fromJson, json["fields"])))

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    def fieldNames(self) -> list[str]:
        return self.names

    def add(
        self,
        field: StructField | str,
        data_type: DataType | str = "string",
        nullable: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> Self:
        if isinstance(field, str):
            field = StructField(
                field, from_log(data_type) if isinstance(data_type, str) else data_type, nullable, metadata
            )
        self.fields.append(field)
        return self

    def simpleString(self) -> str:
        return f"struct<{','.join(field.simpleString() for field in self.fields)}>"

    def jsonValue(self) -> Any:
        return {"type": "struct", "fields": [field.jsonValue() for field in self.fields]}

    def toDDL(self) -> str:
        return ",".join(field._ddl(" ") for field in self.fields)

    def treeString(self, maxDepth: int | None = None) -> str:
        return "root\n" + "".join(_tree(self, " |", maxDepth if maxDepth and maxDepth > 0 else -1))

    def _sql(self) -> str:
        return f"struct<{','.join(field._sql() for field in self.fields)}>"

    def _ddl(self) -> str:
        return f"STRUCT<{', '.join(field._ddl() for field in self.fields)}>"

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __getitem__(self, key: str | int | slice) -> Any:
        if isinstance(key, slice):
            return StructType(self.fields[key])
        if isinstance(key, str) and key not in self.names:
            raise PySparkKeyError(f"The schema has no field {key}.", "KEY_NOT_EXISTS")
        if isinstance(key, int) and not -len(self) <= key < len(self):
            raise PySparkIndexError(f"The schema has only {len(self)} fields.", "INDEX_OUT_OF_RANGE")
        return self.fields[self.names.index(key) if isinstance(key, str) else key]


def _tree(kind: DataType, margin: str, levels: int) -> Iterator[str]:
    parts: list[tuple[str, DataType, str]] = []
    if isinstance(kind, StructType):
        parts = [(field.name, field.dataType, f" (nullable = {json.dumps(field.nullable)})") for field in kind]
    elif isinstance(kind, ArrayType):
        parts = [("element", kind.elementType, f" (containsNull = {json.dumps(kind.containsNull)})")]
    elif isinstance(kind, MapType):
        nulls = f" (valueContainsNull = {json.dumps(kind.valueContainsNull)})"
        parts = [("key", kind.keyType, ""), ("value", kind.valueType, nulls)]
    for name, inner, nulls in parts if levels else []:
        spelled = inner.jsonValue()
        yield f"{margin}-- {name}: {spelled if isinstance(spelled, str) else inner.typeName()}{nulls}\n"
        yield from _tree(inner, f"{margin}    |", levels - 1)


_ALL = [it for it in list(globals().values()) if isinstance(it, type) and issubclass(it, DataType)]
_BY_NAME = {kind.typeName(): kind for kind in _ALL}


def from_log(spelled: Any) -> Any:
    """A type from the way that a table's log spells it."""
    match spelled:
        case {"type": "array"}:
            return ArrayType(from_log(spelled["elementType"]), spelled.get("containsNull", True))
        case {"type": "map"}:
            return MapType(
                from_log(spelled["keyType"]), from_log(spelled["valueType"]), spelled.get("valueContainsNull", True)
            )
        case {"type": "struct"}:
            return StructType.fromJson(spelled)
    name, *details = re.findall(r"\w+", spelled) or [""]
    if name == "interval" and details:
        interval = YearMonthIntervalType if details[0] in YearMonthIntervalType._UNITS else DayTimeIntervalType
        return interval(interval._UNITS.index(details[0]), interval._UNITS.index(details[-1]))
    if name not in _BY_NAME:
        raise PySparkValueError(
            f"No type is called {spelled!r} here. Try 'integer', 'long' or 'string'.", "CANNOT_PARSE_DATATYPE"
        )
    return _BY_NAME[name](*map(int, details))


def parse(text: str) -> Any:
    """One type, or a list of columns such as `id INT, name STRING`."""
    try:
        return from_log(ask("type", text=f"STRUCT<{text}>"))
    except ParseException as error:
        if error.getCondition() == "UNSUPPORTED_DATATYPE":
            raise
        return from_log(ask("type", text=text))


__all__ = ["Row"]
__all__ += [kind.__name__ for kind in _ALL if not kind.__name__.startswith("_")]

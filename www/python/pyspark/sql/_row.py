"""A tuple whose values have names."""

from typing import Any, Self

from ..errors import PySparkAttributeError, PySparkTypeError, PySparkValueError


class Row(tuple[Any, ...]):
    """`Row(id=1)` is a row. `Row("id")` is a maker of rows with that column."""

    __module__ = "pyspark.sql.types"
    __fields__: list[str]

    def __new__(cls, *values: Any, **named: Any) -> Self:
        if values and named:
            raise PySparkValueError("A Row takes values with names or without, and not both.", "CANNOT_SET_TOGETHER")
        row = super().__new__(cls, named.values() if named else values)
        if named:
            row.__fields__ = list(named)
        return row

    def __call__(self, *values: Any) -> "Row":
        if len(values) > len(self):
            raise PySparkValueError(f"There are {len(values)} values for {len(self)} columns.", "TOO_MANY_VALUES")
        row = Row(*values)
        row.__fields__ = list(self)
        return row

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def asDict(self, recursive: bool = False) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, list):
                return [plain(item) for item in value]
            if isinstance(value, dict):
                return {key: plain(item) for key, item in value.items()}
            return value.asDict(True) if isinstance(value, Row) else value

        if not hasattr(self, "__fields__"):
            raise PySparkTypeError("This Row's values have no names.", "CANNOT_CONVERT_TYPE")
        return dict(zip(self.__fields__, map(plain, self) if recursive else self, strict=False))

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        if key not in getattr(self, "__fields__", ()):
            raise _NoSuchColumn(f"The row has no column {key}.")
        return super().__getitem__(self.__fields__.index(key))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in getattr(self, "__fields__", ()):
            raise PySparkAttributeError(f"The row has no column {name}.", "ATTRIBUTE_NOT_SUPPORTED")
        return self[name]

    def __contains__(self, name: object) -> bool:
        return name in getattr(self, "__fields__", tuple(self))

    def __repr__(self) -> str:
        if not hasattr(self, "__fields__"):
            return f"<Row({', '.join(map(repr, self))})>"
        return f"Row({', '.join(f'{name}={value!r}' for name, value in zip(self.__fields__, self, strict=False))})"


class _NoSuchColumn(PySparkValueError, KeyError):
    """PySpark raises the first. The lab's first release raised the second."""

"""`df.na`: dropping, filling and replacing values."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ..errors import PySparkTypeError, PySparkValueError
from . import types
from .column import Column, as_column, as_value, call, name_parts
from .types import DataType

if TYPE_CHECKING:
    from .dataframe import DataFrame

Subset = str | Sequence[str] | None
_NOT_GIVEN: Any = object()


def _family(value: Any) -> type[DataType]:
    """The columns that a value is for."""
    for python, kind in [(bool, types.BooleanType), (int | float, types.NumericType), (str, types.StringType)]:
        if isinstance(value, python):
            return kind
    raise PySparkTypeError(
        f"A bool, a number or a string is needed here, not {value!r}.", "NOT_BOOL_OR_FLOAT_OR_INT_OR_STR"
    )


def _without_nan(column: Column, kind: DataType) -> Column:
    is_float = isinstance(kind, types.FloatType | types.DoubleType)
    return call("nanvl", column, as_value(None).cast(kind)) if is_float else column


class DataFrameNaFunctions:
    def __init__(self, df: "DataFrame") -> None:
        self.df = df

    def drop(self, how: str = "any", thresh: int | None = None, subset: Subset = None) -> "DataFrame":
        """NaN counts as missing too."""
        if how not in ("any", "all"):
            raise PySparkValueError(f"how is 'any' or 'all', not {how!r}.", "VALUE_NOT_ANY_OR_ALL")
        columns = self.df._columns() if subset is None else list(map(as_column, _names(subset)))
        kinds = (field.dataType for field in self.df.select(columns).schema)
        present = [_without_nan(column, kind).isNotNull() for column, kind in zip(columns, kinds, strict=True)]
        least = (len(present) if how == "any" else 1) if thresh is None else thresh
        if not present or least in (1, len(present)):
            return self.df.filter(call("or" if least == 1 else "and", *present) if present else as_value(least <= 0))
        return self.df.filter(call("size", call("array_remove", call("array", *present), False)) >= least)

    def fill(self, value: Any, subset: Subset = None) -> "DataFrame":
        """One value fills only the columns of its own kind. A dict gives a value for each column that it names."""

        def filled(column: Column, kind: DataType, value: Any) -> Column:
            return call("coalesce", _without_nan(column, kind), as_value(value).cast(kind))

        if not isinstance(value, dict):
            # PySpark sends every number as a double.
            value = float(value) if _family(value) is types.NumericType else value
            return self._change(subset, _family(value), lambda column, kind, _: filled(column, kind, value))
        by_name = {".".join(name_parts(name)).lower(): it for name, it in value.items() if _family(it)}
        return self._change(list(value), DataType, lambda column, kind, name: filled(column, kind, by_name[name]))

    def replace(self, to_replace: Any, value: Any = _NOT_GIVEN, subset: Subset = None) -> "DataFrame":
        if isinstance(to_replace, dict):
            pairs = list(to_replace.items())
        elif value is _NOT_GIVEN:
            raise PySparkTypeError("Say what to replace it with, or give a dict.", "ARGUMENT_REQUIRED")
        else:
            olds = to_replace if isinstance(to_replace, list | tuple) else [to_replace]
            news = value if isinstance(value, list | tuple) else [value] * len(olds)
            if len(olds) != len(news):
                raise PySparkValueError("Give one new value for each old one.", "LENGTH_SHOULD_BE_THE_SAME")
            pairs = list(zip(olds, news, strict=True))
        families = {_family(it) for pair in pairs for it in pair if it is not None}
        if len(families) > 1:
            raise PySparkValueError(
                "The values must be all numbers, all strings or all bools.", "MIXED_TYPE_REPLACEMENT"
            )

        def replaced(column: Column, kind: DataType, _: str) -> Column:
            return call(
                "case when", *(it for old, new in pairs for it in (column == old, as_value(new).cast(kind))), column
            )

        return self._change(subset, families.pop(), replaced) if families else self.df

    def _change(self, subset: Subset, family: type, change: Callable[[Column, DataType, str], Column]) -> "DataFrame":
        frame = self.df
        wanted = {name.lower() for name in (frame if subset is None else frame.select(_names(subset))).columns}
        return frame.select([
            change(column, field.dataType, field.name.lower()).alias(field.name)
            if field.name.lower() in wanted and isinstance(field.dataType, family)
            else column
            for column, field in zip(frame._columns(), frame.schema, strict=True)
        ])  # fmt: skip


def _names(subset: str | Sequence[str]) -> list[str]:
    return [subset] if isinstance(subset, str) else list(subset)

"""What `groupBy`, `rollup` and `cube` give."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from _deltalab.lacks import Partial

from ..errors import AnalysisException, PySparkTypeError, UnsupportedOperationException
from .column import Column, as_column, as_value, call, encode
from .types import NumericType

if TYPE_CHECKING:
    from .dataframe import DataFrame

_MAX_PIVOT_VALUES = 10_000
_SPELLINGS = {"mean": "avg", "average": "avg", "std": "stddev", "size": "count"}


def _of_numbers(function: str) -> Callable[..., "DataFrame"]:
    def aggregate(self: "GroupedData", col: str | None = None, *cols: str) -> "DataFrame":
        """With no names, it takes every column of numbers."""
        frame, names = self._frame, cols if col is None else (col, *cols)
        chosen = frame.select(*names) if names else frame
        numbers = [isinstance(field.dataType, NumericType) for field in chosen.schema]
        if names and not all(numbers):
            raise AnalysisException(
                f"{function}() takes only columns of numbers, and {names[numbers.index(False)]} is not one."
            )
        columns = list(map(as_column, names)) or [
            it for it, is_number in zip(frame._columns(), numbers, strict=True) if is_number
        ]
        return self._aggregate([call(function, column) for column in columns])

    return aggregate


class GroupedData(Partial):
    def __init__(
        self,
        frame: "DataFrame",
        keys: list[Column],
        sets: str | None = None,
        pivot: tuple[Column, list[Column]] | None = None,
    ) -> None:
        self._frame, self._keys, self._sets, self._pivot = frame, keys, sets, pivot

    def agg(self, *exprs: Any) -> "DataFrame":
        """Takes columns, or one dict from a column's name to a function's."""
        if len(exprs) == 1 and isinstance(exprs[0], dict):
            exprs = tuple(call(_SPELLINGS.get(it.lower(), str(it)), as_column(name)) for name, it in exprs[0].items())
        if not exprs or not all(isinstance(each, Column) for each in exprs):
            raise PySparkTypeError('agg takes columns such as sum("a"), or a dict such as {"a": "sum"}.', "NOT_COLUMN")
        return self._aggregate(exprs)

    def _aggregate(self, items: Sequence[Column]) -> "DataFrame":
        pivot = self._pivot and (encode([self._pivot[0]])[0], encode(self._pivot[1]))
        frame = self._frame._step(
            "aggregate", keys=encode(self._keys), sets=self._sets, items=encode(items), pivot=pivot
        )
        frame._grouping = None if pivot else (self, list(items))
        return frame

    def count(self) -> "DataFrame":
        return self.agg(call("count", 1).alias("count"))

    sum, avg, min, max = map(_of_numbers, ["sum", "avg", "min", "max"])
    mean = avg

    def pivot(self, pivot_col: str, values: Sequence[Any] | None = None) -> "GroupedData":
        """With no values it reads the column at once, to find them."""
        if self._pivot or self._sets:
            raise UnsupportedOperationException(
                "pivot follows a plain groupBy, and only once.", "UNSUPPORTED_FEATURE.REPEATED_PIVOT"
            )
        if values is None:
            found = self._frame.select(pivot_col).distinct().limit(_MAX_PIVOT_VALUES + 1)
            values = [value for (value,) in found.orderBy(1).collect()]
        choices = [as_value(None).alias("null") if value is None else as_value(value) for value in values]
        return GroupedData(self._frame, self._keys, pivot=(as_column(pivot_col), choices))

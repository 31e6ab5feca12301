"""`describe`, `summary` and `df.stat`."""

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from _deltalab.lacks import Partial

from ..errors import IllegalArgumentException, PySparkValueError
from . import types
from .column import Column, as_column, as_value, call

if TYPE_CHECKING:
    from .dataframe import DataFrame

_OF_ANY = {"count": "count", "min": "min", "max": "max", "approx_count_distinct": "approx_count_distinct"}
_OF_NUMBERS = {"mean": "avg", "stddev": "stddev_samp"}


def _statistic(name: str, column: Column, kind: types.DataType) -> Column:
    number = column.try_cast("double") if isinstance(kind, types.StringType) else column
    if name.endswith("%"):
        return call("percentile_approx", number, float(name[:-1]) / 100)
    if name in _OF_NUMBERS:
        return call(_OF_NUMBERS[name], number)
    if name not in (*_OF_ANY, "count_distinct"):
        raise IllegalArgumentException(f"summary has no statistic {name!r}.")
    return call(_OF_ANY.get(name, "count"), column, is_distinct=name == "count_distinct")


def summarize(frame: "DataFrame", statistics: Sequence[str]) -> "DataFrame":
    """Only numbers and strings are described."""
    pairs = zip(frame._columns(), frame.schema, strict=True)
    chosen = [
        (column, field) for column, field in pairs if isinstance(field.dataType, types.NumericType | types.StringType)
    ]

    def row(name: str) -> Column:
        cells = (_statistic(name.lower(), column, field.dataType).cast("string") for column, field in chosen)
        return call("struct", as_value(name).alias("summary"), *(it.alias(f"c{at}") for at, it in enumerate(cells)))

    rows = frame.agg(call("array", *map(row, statistics)).alias("rows")).select(call("inline", as_column("rows")))
    return rows.toDF("summary", *(field.name for _, field in chosen))


def random_numbers(seed: int | None) -> Column:
    return call("rand") if seed is None else call("rand", int(seed))


class DataFrameStatFunctions(Partial):
    def __init__(self, df: "DataFrame") -> None:
        self.df = df

    def corr(self, col1: str, col2: str, method: str | None = None) -> float:
        if method not in (None, "pearson"):
            raise PySparkValueError("The only method is 'pearson'.", "VALUE_NOT_PEARSON")
        return self._of_pair("corr", col1, col2, math.nan)

    def cov(self, col1: str, col2: str) -> float:
        return self._of_pair("covar_samp", col1, col2, 0.0)

    def _of_pair(self, function: str, col1: str, col2: str, otherwise: float) -> float:
        """As in Spark, NULL counts as 0."""
        found = self.df.agg(
            call(function, *(call("coalesce", as_column(it).cast("double"), 0.0) for it in (col1, col2)))
        )
        value = found.collect()[0][0]
        return otherwise if value is None else float(value)

    def approxQuantile(
        self, col: str | Sequence[str], probabilities: Sequence[float], relativeError: float
    ) -> list[Any]:
        """The lab's are exact."""
        names, shares = [col] if isinstance(col, str) else col, list(map(float, probabilities))
        quantiles = (call("percentile_approx", as_column(name).cast("double"), shares) for name in names)
        found = [each or [] for each in self.df.agg(*quantiles).collect()[0]]
        return found[0] if isinstance(col, str) else found

    def crosstab(self, col1: str, col2: str) -> "DataFrame":
        first, second = (call("coalesce", as_column(name).cast("string"), "null") for name in (col1, col2))
        pairs = self.df.select(first.alias(f"{col1}_{col2}"), second.alias("value"))
        return pairs.groupBy(1).pivot("value").count().na.fill(0)

    def sampleBy(self, col: Column | str, fractions: dict[Any, float], seed: int | None = None) -> "DataFrame":
        shares = (it for value, share in fractions.items() for it in (as_column(col).eqNullSafe(value), float(share)))
        return self.df.filter(random_numbers(seed) < call("case when", *shares, 0.0))


def split(frame: "DataFrame", weights: Sequence[float], seed: int | None) -> list["DataFrame"]:
    """Each part draws the same number for a row, so together they hold each row once."""
    if any(weight < 0 for weight in weights) or not sum(weights):
        raise PySparkValueError("The weights cannot be negative, or all 0.", "VALUE_NOT_POSITIVE")
    pairs = zip(frame._columns(), frame.schema, strict=True)
    ordered = frame.sortWithinPartitions(
        [column for column, field in pairs if "map<" not in field.dataType.simpleString()]
    )
    drawn = ordered.withColumn("_drawn", random_numbers(seed))
    ends = [sum(weights[:at]) / sum(weights) for at in range(len(weights) + 1)]
    number = as_column("_drawn")
    return [drawn.filter((number >= low) & (number < high)).drop("_drawn") for low, high in itertools.pairwise(ends)]

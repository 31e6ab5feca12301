"""Enough of an RDD to make a DataFrame of one, and to look at a DataFrame's partitions. Its items stay in Python."""

import importlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from _deltalab.lacks import Partial

from .errors import PySparkValueError

if TYPE_CHECKING:
    from .sql import DataFrame


class RDD(Partial):
    def __init__(self, count: int, partitions: Callable[[], list[list[Any]]]) -> None:
        """Each action calls `partitions` again."""
        self._count, self._partitions = count, partitions

    def getNumPartitions(self) -> int:
        return self._count

    def mapPartitions(self, f: Callable[[Iterable[Any]], Iterable[Any]]) -> "RDD":
        return RDD(self._count, lambda: [list(f(iter(items))) for items in self._partitions()])

    def map(self, f: Callable[[Any], Any]) -> "RDD":
        return self.mapPartitions(lambda items: map(f, items))

    def flatMap(self, f: Callable[[Any], Iterable[Any]]) -> "RDD":
        return self.mapPartitions(lambda items: (each for item in items for each in f(item)))

    def filter(self, f: Callable[[Any], bool]) -> "RDD":
        return self.mapPartitions(lambda items: filter(f, items))

    def glom(self) -> "RDD":
        return self.mapPartitions(lambda items: [list(items)])

    def collect(self) -> list[Any]:
        return [item for items in self._partitions() for item in items]

    def count(self) -> int:
        return len(self.collect())

    def isEmpty(self) -> bool:
        return not self.collect()

    def take(self, num: int) -> list[Any]:
        return self.collect()[:num]

    def first(self) -> Any:
        for item in self.collect():
            return item
        raise PySparkValueError("The RDD has no items.")

    def toDF(self, schema: Any = None) -> "DataFrame":
        frame: DataFrame = importlib.import_module("pyspark.sql").SparkSession().createDataFrame(self, schema)
        return frame

"""`sc`, as far as courses use it to make a DataFrame."""

from collections.abc import Iterable
from typing import Any, Self

from _deltalab.lacks import Partial

from .errors import PySparkValueError
from .rdd import RDD


class SparkContext(Partial):
    version = "4.0.1"
    master = "local[1]"
    appName = "Delta Lab"
    defaultParallelism = 1

    @classmethod
    def getOrCreate(cls) -> Self:
        return cls()

    def setLogLevel(self, logLevel: str) -> None:
        """The lab logs nothing at any level."""

    def parallelize(self, c: Iterable[Any], numSlices: int | None = None) -> RDD:
        items, count = list(c), 1 if numSlices is None else numSlices
        if count < 1:
            raise PySparkValueError("numSlices is 1 or more.", "VALUE_NOT_POSITIVE")
        size = len(items)
        return RDD(count, lambda: [items[at * size // count : (at + 1) * size // count] for at in range(count)])

    def emptyRDD(self) -> RDD:
        return self.parallelize([])

"""A DataFrame is a plan that the engine holds. Each action runs it again, and so sees a table as it is by then."""

import dataclasses
import functools
import importlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

from _deltalab import sql
from _deltalab.lacks import lacks

from .._engine import request
from ..errors import AnalysisException, IllegalArgumentException, PySparkTypeError, PySparkValueError
from ..storagelevel import StorageLevel
from . import _local_data, _statistics, types
from ._expressions import Node
from ._frame import Frame, row_count
from ._missing_values import DataFrameNaFunctions
from ._statistics import DataFrameStatFunctions
from .column import Column, as_column, as_value, call, encode, listed, require_column
from .group import GroupedData
from .readwriter import DataFrameWriter, DataFrameWriterV2
from .types import StructType
from .window import WindowSpec

if TYPE_CHECKING:
    from .session import SparkSession

__all__ = ["DataFrame", "DataFrameNaFunctions", "DataFrameStatFunctions", "GroupedData", "NoResult", "Source"]

_JOINS = {"inner": "inner", "cross": "inner", "outer": "full", "full": "full", "fullouter": "full"}
_JOINS |= {name: kind for kind in ("left", "right") for name in (kind, f"{kind}outer")}
_JOINS |= {name: kind for kind in ("semi", "anti") for name in (kind, f"left{kind}")}
#: The name of a column that a method needs for a moment.
_SCRATCH = "_scratch column"


@dataclasses.dataclass(frozen=True)
class Source:
    """The FROM and the WHERE of a query, as SQL. `DataFrame(Source("t"))` is another way to write `spark.table("t")`."""

    tables: str
    conditions: tuple[str, ...] = ()
    alias: str | None = None

    @classmethod
    def of(cls, query: str, alias: str | None = None) -> Self:
        return cls(f"({query}\n)" + (f" AS {sql.name(alias)}" if alias else ""), alias=alias)

    def select(self, columns: str = "*") -> str:
        where = " AND ".join(f"({condition})" for condition in self.conditions)
        return f"SELECT {columns} FROM {self.tables}" + (f" WHERE {where}" if where else "")


class DataFrame(Frame):
    storageLevel = StorageLevel.NONE
    #: For the result of `agg`, how it was made.
    _grouping: tuple[GroupedData, list[Column]] | None = None

    def __init__(self, source: Source, query: str | None = None) -> None:
        self._id = request("frame", operation={"query": {"text": query or source.select()}}, inputs=[])

    def _step(self, operation: str, *others: Frame, **details: Any) -> "DataFrame":
        frame: DataFrame = super()._step(operation, *others, **details)
        return frame

    @property
    def sparkSession(self) -> "SparkSession":
        session: SparkSession = importlib.import_module("pyspark.sql").SparkSession()
        return session

    def __getitem__(self, item: int | str | Column | list[str | Column]) -> Any:
        if isinstance(item, int | str):
            return self._named(item) if isinstance(item, str) else self._columns()[item]
        return self.filter(item) if isinstance(item, Column) else self.select(item)

    # Columns

    def select(self, *cols: Any) -> "DataFrame":
        return self._step("select", items=encode(listed(cols)))

    def selectExpr(self, *expressions: Any) -> "DataFrame":
        return self.select([Column(Node("sql", text)) for text in listed(expressions)])

    def withColumn(self, colName: str, col: Column) -> "DataFrame":
        return self.withColumns({colName: col})

    def withColumns(self, colsMap: dict[str, Column]) -> "DataFrame":
        columns = [(name, require_column(column, "withColumn")._node.terms()) for name, column in colsMap.items()]
        return self._step("with_columns", columns=columns)

    def withColumnRenamed(self, existing: str, new: str) -> "DataFrame":
        return self.withColumnsRenamed({existing: new})

    def withColumnsRenamed(self, colsMap: dict[str, str]) -> "DataFrame":
        names = self.columns
        for old, new in colsMap.items():
            names = [new if name.lower() == old.lower() else name for name in names]
        return self.toDF(*names)

    def toDF(self, *cols: str) -> "DataFrame":
        if not all(isinstance(name, str) for name in cols):
            raise PySparkTypeError(
                "toDF takes each name as an argument. For a list, write toDF(*names).", "NOT_LIST_OF_STR"
            )
        if len(cols) != len(self.columns):
            message = f"There are {len(cols)} names for {len(self.columns)} columns."
            raise AnalysisException(message, "ASSIGNMENT_ARITY_MISMATCH")
        return self._step("rename", names=cols)

    def drop(self, *cols: str | Column) -> "DataFrame":
        names = [each for each in cols if isinstance(each, str)]
        return self._step("drop", names=names, columns=encode(each for each in cols if not isinstance(each, str)))

    def to(self, schema: StructType) -> "DataFrame":
        """The columns of `schema`, found by name and cast to its types."""
        return self.select([self._or_null(field.name).cast(field.dataType).alias(field.name) for field in schema])

    def _or_null(self, name: str) -> Column:
        is_there = name.lower() in map(str.lower, self.columns)
        return as_column(sql.name(name)) if is_there else as_value(None).alias(name)

    def alias(self, alias: str) -> "DataFrame":
        return self._step("alias", name=alias)

    def transform(self, func: Callable[..., "DataFrame"], *args: Any, **kwargs: Any) -> "DataFrame":
        result = func(self, *args, **kwargs)
        if not isinstance(result, DataFrame):
            raise PySparkTypeError(
                f"The function gave a {type(result).__name__}, and not a DataFrame.", "NOT_DATAFRAME"
            )
        return result

    # Rows

    def filter(self, condition: Column | str) -> "DataFrame":
        column = Column(Node("sql", condition)) if isinstance(condition, str) else as_column(condition)
        return self._with_aggregates([column], lambda frame, it: frame._step("filter", condition=encode(it)[0]))

    where = filter

    def orderBy(self, *cols: Any, ascending: bool | list[bool] = True) -> "DataFrame":
        keys = self._sort_keys(cols, ascending)
        return self._with_aggregates(
            keys, lambda frame, it: frame._step("sort", keys=encode(it), within_partitions=False)
        )

    sort = orderBy

    def sortWithinPartitions(self, *cols: Any, ascending: bool | list[bool] = True) -> "DataFrame":
        return self._step("sort", keys=encode(self._sort_keys(cols, ascending)), within_partitions=True)

    def _sort_keys(self, cols: Sequence[Any], ascending: bool | list[bool]) -> list[Column]:
        keys = self._keys(listed(cols))
        if not keys:
            raise PySparkValueError("Say which columns to sort by.", "CANNOT_BE_EMPTY")
        rising = ascending if isinstance(ascending, list) else [ascending] * len(keys)
        return [key if up else key.desc() for key, up in zip(keys, rising, strict=False)]

    def _with_aggregates(
        self, columns: list[Column], step: Callable[["DataFrame", list[Column]], "DataFrame"]
    ) -> "DataFrame":
        """Straight after `agg`, a filter or a sort may use further aggregates, as HAVING and ORDER BY may in SQL."""
        if self._grouping is None:
            return step(self, columns)
        (grouped, items), added = self._grouping, list[Column]()

        def lifted(node: Node) -> Node:
            if node.kind != "call" or node.value["name"] not in _AGGREGATES.split():
                return Node(node.kind, node.value, map(lifted, node.operands))
            added.append(Column(node).alias(f"{_SCRATCH} {len(added)}"))
            return Node("name", added[-1]._node.value)

        columns = [Column(lifted(column._node)) for column in columns]
        if not added:
            return step(self, columns)
        wider = grouped._aggregate([*items, *added])
        wider._grouping = None
        return step(wider, columns).drop(*(column._node.value[0] for column in added))

    def offset(self, num: int) -> "DataFrame":
        return self._step("limit", skip=row_count(num), take=None)

    def distinct(self) -> "DataFrame":
        return self._step("distinct")

    def dropDuplicates(self, subset: Sequence[str] | None = None) -> "DataFrame":
        """It keeps the first row of each key. Spark on one core does too, but promises no row in particular."""
        if subset is None:
            return self.distinct()
        if isinstance(subset, str):
            raise PySparkTypeError(f"dropDuplicates takes a list, as in [{subset!r}].", "NOT_LIST_OR_TUPLE")
        if self.isStreaming:
            return self._step("drop_duplicates", names=list(subset))
        place = call("row_number").over(WindowSpec().partitionBy(list(map(sql.name, subset))).orderBy(as_value("")))
        return self.withColumn(_SCRATCH, place).filter(as_column(_SCRATCH) == 1).drop(_SCRATCH)

    drop_duplicates = dropDuplicates

    def sample(self, withReplacement: Any = None, fraction: Any = None, seed: int | None = None) -> "DataFrame":
        if isinstance(withReplacement, float):
            withReplacement, fraction, seed = False, withReplacement, seed if fraction is None else fraction
        if withReplacement:
            raise lacks("sample with replacement")
        if not isinstance(fraction, float) or not 0 <= fraction <= 1:
            raise PySparkTypeError("sample takes a fraction from 0.0 to 1.0.", "NOT_BOOL_OR_FLOAT_OR_INT")
        return self.filter(_statistics.random_numbers(seed) < fraction)

    def randomSplit(self, weights: Sequence[float], seed: int | None = None) -> list["DataFrame"]:
        return _statistics.split(self, weights, seed)

    # Two frames

    def join(self, other: "DataFrame", on: Any = None, how: str | None = "inner") -> "DataFrame":
        kind = _JOINS.get((how or "inner").lower().replace("_", ""))
        if kind is None:
            raise AnalysisException(
                f"There is no join {how!r}. Try one of: {', '.join(_JOINS)}.", "UNSUPPORTED_JOIN_TYPE"
            )
        keys = [] if on is None else listed([on])
        if all(isinstance(key, str) for key in keys):
            return self._step("join", other, kind=kind, on=None, using=keys)
        condition = functools.reduce(Column.__and__, (require_column(key, "join") for key in keys))
        return self._step("join", other, kind=kind, on=condition._node.terms(), using=[])

    def crossJoin(self, other: "DataFrame") -> "DataFrame":
        return self.join(other)

    def union(self, other: "DataFrame") -> "DataFrame":
        return self._step("combine", other, operator="union", keeps_duplicates=True)

    unionAll = union

    def unionByName(self, other: "DataFrame", allowMissingColumns: bool = False) -> "DataFrame":
        own = list(map(str.lower, self.columns))
        extra = [name for name in other.columns if name.lower() not in own]
        if allowMissingColumns:
            return self.select("*", *map(self._or_null, extra)).union(
                other.select(*map(other._or_null, self.columns + extra))
            )
        for name in self.columns:
            if name.lower() not in map(str.lower, other.columns):
                message = (
                    f"The other DataFrame has no column {name}. To fill it with NULL, add allowMissingColumns=True."
                )
                raise AnalysisException(message, "UNRESOLVED_COLUMN_AMONG_FIELD_NAMES")
        return self.union(other.select(*map(sql.name, self.columns + extra)))

    def intersect(self, other: "DataFrame") -> "DataFrame":
        return self._step("combine", other, operator="intersect", keeps_duplicates=False)

    def intersectAll(self, other: "DataFrame") -> "DataFrame":
        return self._step("combine", other, operator="intersect", keeps_duplicates=True)

    def subtract(self, other: "DataFrame") -> "DataFrame":
        return self._step("combine", other, operator="except", keeps_duplicates=False)

    def exceptAll(self, other: "DataFrame") -> "DataFrame":
        return self._step("combine", other, operator="except", keeps_duplicates=True)

    # Groups

    def groupBy(self, *cols: Any) -> GroupedData:
        return GroupedData(self, self._group_keys(cols))

    groupby = groupBy

    def rollup(self, *cols: Any) -> GroupedData:
        return GroupedData(self, self._group_keys(cols), "rollup")

    def cube(self, *cols: Any) -> GroupedData:
        return GroupedData(self, self._group_keys(cols), "cube")

    def _group_keys(self, cols: Sequence[Any]) -> list[Column]:
        return self._keys([self["*"] if isinstance(each, str) and each == "*" else each for each in listed(cols)])

    def agg(self, *exprs: Any) -> "DataFrame":
        return self.groupBy().agg(*exprs)

    def unpivot(self, ids: Any, values: Any, variableColumnName: str, valueColumnName: str) -> "DataFrame":
        kept = list(map(as_column, listed([ids])))
        chosen = self.select(*kept, *(self.drop(*kept)._columns() if values is None else listed([values])))
        if len(chosen.columns) == len(kept):
            raise AnalysisException("unpivot needs at least one column of values.", "UNPIVOT_REQUIRES_VALUE_COLUMNS")
        columns = encode(chosen._columns()[len(kept) :])
        return chosen._step("unpivot", columns=columns, name=variableColumnName, value=valueColumnName)

    melt = unpivot

    def describe(self, *cols: Any) -> "DataFrame":
        return _statistics.summarize(self.select(*cols) if cols else self, ["count", "mean", "stddev", "min", "max"])

    def summary(self, *statistics: Any) -> "DataFrame":
        usual = ["count", "mean", "stddev", "min", "25%", "50%", "75%", "max"]
        return _statistics.summarize(self, listed(statistics) or usual)

    @property
    def na(self) -> DataFrameNaFunctions:
        return DataFrameNaFunctions(self)

    @property
    def stat(self) -> DataFrameStatFunctions:
        return DataFrameStatFunctions(self)

    dropna = property(lambda self: self.na.drop)
    fillna = property(lambda self: self.na.fill)
    replace = property(lambda self: self.na.replace)
    approxQuantile = property(lambda self: self.stat.approxQuantile)
    corr = property(lambda self: self.stat.corr)
    cov = property(lambda self: self.stat.cov)
    crosstab = property(lambda self: self.stat.crosstab)
    sampleBy = property(lambda self: self.stat.sampleBy)

    # Partitions, which decide how many files a write makes

    def repartition(self, numPartitions: int | Column | str, *cols: Any) -> "DataFrame":
        """With no number, Spark joins the partitions again while they are small, as they always are here."""
        count, keys = self._count_and_keys(numPartitions, cols)
        return self._step("partition", count=count, by={"hash": keys} if keys else "round_robin")

    def repartitionByRange(self, numPartitions: int | Column | str, *cols: Any) -> "DataFrame":
        count, keys = self._count_and_keys(numPartitions, cols)
        if not keys:
            raise PySparkValueError("Say which columns to partition by.", "CANNOT_BE_EMPTY")
        return self._step("partition", count=count, by={"range": keys})

    def _count_and_keys(self, first: Any, rest: Sequence[Any]) -> tuple[int, list[Any]]:
        return (max(first, 0), encode(listed(rest))) if isinstance(first, int) else (1, encode([first, *rest]))

    def coalesce(self, numPartitions: int) -> "DataFrame":
        return self._step("partition", count=max(numPartitions, 0), by="coalesce")

    def hint(self, name: str, *parameters: Any) -> "DataFrame":
        """A hint on how to join changes no row."""
        methods = {
            "coalesce": self.coalesce,
            "repartition": self.repartition,
            "repartition_by_range": self.repartitionByRange,
        }
        if name.lower() == "rebalance":
            return self.coalesce(1)
        if name.lower() in methods and not parameters:
            raise IllegalArgumentException(f"The hint {name} takes a number of partitions, or columns.")
        return methods[name.lower()](*parameters) if name.lower() in methods else self

    # Keeping and naming

    @property
    def is_cached(self) -> bool:
        return self.storageLevel != StorageLevel.NONE

    def persist(self, storageLevel: StorageLevel = StorageLevel.MEMORY_AND_DISK_DESER) -> Self:
        """The lab keeps no copy, so each action reads the tables again."""
        self.storageLevel = storageLevel
        return self

    def cache(self) -> Self:
        return self.persist()

    def unpersist(self, blocking: bool = False) -> Self:
        return self.persist(StorageLevel.NONE)

    def localCheckpoint(self, eager: bool = True, storageLevel: StorageLevel | None = None) -> "DataFrame":
        """A DataFrame of the rows that this one has now."""
        kept, count = DataFrame._of(request("checkpoint", frame=self._id)), self._described["partitions"]
        return kept._step("partition", count=count, by="slices") if count > 1 else kept

    checkpoint = localCheckpoint

    def createOrReplaceTempView(self, name: str) -> None:
        request("view", frame=self._id, name=name, is_global=False, replaces=True)

    def createTempView(self, name: str) -> None:
        request("view", frame=self._id, name=name, is_global=False, replaces=False)

    def createOrReplaceGlobalTempView(self, name: str) -> None:
        request("view", frame=self._id, name=name, is_global=True, replaces=True)

    def createGlobalTempView(self, name: str) -> None:
        request("view", frame=self._id, name=name, is_global=True, replaces=False)

    registerTempTable = createOrReplaceTempView

    @property
    def write(self) -> DataFrameWriter:
        return DataFrameWriter(self._at_rest("write"))

    def writeTo(self, table: str) -> DataFrameWriterV2:
        return DataFrameWriterV2(self._at_rest("writeTo"), table)

    # Streams

    @property
    def isStreaming(self) -> bool:
        return bool(self._described["is_streaming"])

    def _at_rest(self, method: str) -> "DataFrame":
        if self.isStreaming:
            message = f"{method} is for a DataFrame that has an end. For a stream, use writeStream."
            raise AnalysisException(message, "CALL_ON_STREAMING_DATASET_UNSUPPORTED")
        return self

    @property
    def writeStream(self) -> Any:
        if not self.isStreaming:
            raise AnalysisException(
                "writeStream needs a DataFrame that came from readStream.", "WRITE_STREAM_NOT_ALLOWED"
            )
        return importlib.import_module("pyspark.sql.streaming").DataStreamWriter(self)

    def withWatermark(self, eventTime: str, delayThreshold: str) -> "DataFrame":
        if not isinstance(eventTime, str) or not isinstance(delayThreshold, str):
            raise PySparkTypeError("withWatermark takes a column's name, and a delay such as '10 minutes'.", "NOT_STR")
        return self._step("watermark", column=eventTime, delay=delayThreshold)


_AGGREGATES = """count sum avg mean min max count_if median stddev stddev_samp stddev_pop variance first last max_by min_by
    approx_count_distinct collect_list collect_set"""


class NoResult(DataFrame):
    """What a statement gives that has nothing to show."""

    def __init__(self) -> None:
        self._id = _local_data.make_frame([], types.StructType())

    @classmethod
    def _of(cls, frame_id: int) -> Any:
        return DataFrame._of(frame_id)

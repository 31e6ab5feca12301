"""`DeltaTable` and its builders. Each call is one SQL statement."""

import contextlib
from typing import Any, Self

from _deltalab import sql
from _deltalab.lacks import Partial, UnsupportedInLab, lacks
from pyspark._engine import ask
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.dataframe import NoResult
from pyspark.sql.readwriter import place
from pyspark.sql.types import StructType

from . import _arguments
from ._arguments import Expression, Values, assignments, check, check_values, clause, expression
from ._merge import DeltaMergeBuilder, Join
from ._table_builder import DeltaTableBuilder, IdentityGenerator

__all__ = [
    "DeltaMergeBuilder",
    "DeltaOptimizeBuilder",
    "DeltaTable",
    "DeltaTableBuilder",
    "Expression",
    "IdentityGenerator",
    "Values",
]


def _where(condition: Expression | None) -> str:
    return clause("WHERE", None if condition is None else expression(condition))


class _LacksOnClass(type):
    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise lacks(f"{cls.__name__}.{name}")


class DeltaTable(Partial, metaclass=_LacksOnClass):
    """It works on the table's latest version. But as in Delta, `toDF` and `merge` keep the columns that it was made with."""

    def __init__(self, spark: SparkSession, name: str, alias: str | None = None) -> None:
        self._identity_marks = ask("locate", table=name)["identity_marks"]
        self._spark, self._name, self._alias = spark, name, alias
        self._frame: DataFrame | None = None
        # A table whose rows cannot be read still has a history, and can be vacuumed.
        with contextlib.suppress(AnalysisException, UnsupportedInLab):
            self._frame = DataFrame._of(
                ask("frame", operation={"query": {"text": name, "is_relation": True}}, inputs=[])
            )

    @classmethod
    def forPath(cls, sparkSession: SparkSession, path: str, hadoopConf: dict[str, str] | None = None) -> Self:
        """The lab's storage needs none of Hadoop's settings."""
        return cls(sparkSession, f"delta.{sql.name(place(path))}")

    @classmethod
    def forName(cls, sparkSession: SparkSession, tableOrViewName: str) -> Self:
        try:
            return cls(sparkSession, tableOrViewName)
        except AnalysisException as error:
            if error.getCondition() not in ("TABLE_OR_VIEW_NOT_FOUND", "DELTA_ONLY_OPERATION"):
                raise
            raise AnalysisException(str(error).partition("] ")[2], "DELTA_MISSING_DELTA_TABLE") from None

    @classmethod
    def isDeltaTable(cls, sparkSession: SparkSession, identifier: str) -> bool:
        try:
            cls.forPath(sparkSession, identifier)
        except AnalysisException as error:
            return error.getCondition() != "DELTA_MISSING_DELTA_TABLE"
        return True

    @classmethod
    def convertToDelta(
        cls, sparkSession: SparkSession, identifier: str, partitionSchema: str | StructType | None = None
    ) -> Self:
        columns = partitionSchema.toDDL() if isinstance(partitionSchema, StructType) else partitionSchema
        sparkSession.sql(f"CONVERT TO DELTA {identifier}" + (f" PARTITIONED BY ({columns})" if columns else ""))
        return cls(sparkSession, identifier.replace("parquet.`", "delta.`", 1))

    @classmethod
    def create(cls, sparkSession: SparkSession | None = None) -> DeltaTableBuilder:
        return DeltaTableBuilder(SparkSession(), "CREATE TABLE", cls)

    @classmethod
    def createIfNotExists(cls, sparkSession: SparkSession | None = None) -> DeltaTableBuilder:
        return DeltaTableBuilder(SparkSession(), "CREATE TABLE IF NOT EXISTS", cls)

    @classmethod
    def replace(cls, sparkSession: SparkSession | None = None) -> DeltaTableBuilder:
        return DeltaTableBuilder(SparkSession(), "REPLACE TABLE", cls)

    @classmethod
    def createOrReplace(cls, sparkSession: SparkSession | None = None) -> DeltaTableBuilder:
        return DeltaTableBuilder(SparkSession(), "CREATE OR REPLACE TABLE", cls)

    def alias(self, aliasName: str) -> Self:
        aliased = object.__new__(type(self))
        vars(aliased).update(vars(self), _alias=aliasName)
        return aliased

    def _aliased(self) -> str:
        return self._name + clause("AS", self._alias and sql.name(self._alias))

    def toDF(self) -> DataFrame:
        frame = self._spark.table(self._name) if self._frame is None else self._frame
        return frame.alias(self._alias) if self._alias else frame

    def delete(self, condition: Expression | None = None) -> None:
        self._spark.sql(f"DELETE FROM {self._aliased()}{_where(condition)}")

    def update(self, condition: Expression | None = None, set: Values | None = None) -> None:
        values, where = check_values("set", set), _where(condition)
        self._spark.sql(f"UPDATE {self._aliased()} SET {assignments(values)}{where}")

    def merge(self, source: DataFrame, condition: Expression) -> DeltaMergeBuilder:
        if not isinstance(source, DataFrame):
            raise TypeError(f"A merge's source must be DataFrame rows, not a {type(source).__name__}.")
        expression(condition)
        return DeltaMergeBuilder(self._spark, Join(self, source, condition))

    def history(self, limit: int | None = None) -> DataFrame:
        return self._spark.sql(f"DESCRIBE HISTORY {self._name}" + ("" if limit is None else f" LIMIT {limit}"))

    def detail(self) -> DataFrame:
        return self._spark.sql(f"DESCRIBE DETAIL {self._name}")

    def vacuum(self, retentionHours: float | None = None) -> DataFrame:
        """Unlike the `deltalake` package's, this is no dry run."""
        self._spark.sql(f"VACUUM {self._name}" + ("" if retentionHours is None else f" RETAIN {retentionHours} HOURS"))
        return NoResult()

    def restoreToVersion(self, version: int) -> DataFrame:
        check("version", version, int)
        return self._spark.sql(f"RESTORE TABLE {self._name} TO VERSION AS OF {version}")

    def restoreToTimestamp(self, timestamp: str) -> DataFrame:
        if isinstance(timestamp, int | float):
            check("timestamp", timestamp, str)
        return self._spark.sql(f"RESTORE TABLE {self._name} TO TIMESTAMP AS OF {sql.literal(timestamp)}")

    def optimize(self) -> "DeltaOptimizeBuilder":
        return DeltaOptimizeBuilder(self._spark, self._name)

    def generate(self, mode: str) -> None:
        self._spark.sql(f"GENERATE {sql.name(mode)} FOR TABLE {self._name}")

    def upgradeTableProtocol(self, readerVersion: int, writerVersion: int) -> None:
        check("readerVersion", readerVersion, int, ValueError)
        check("writerVersion", writerVersion, int, ValueError)
        self._set({"delta.minReaderVersion": str(readerVersion), "delta.minWriterVersion": str(writerVersion)})

    def addFeatureSupport(self, featureName: str) -> None:
        check("featureName", featureName, str, ValueError)
        self._set({f"delta.feature.{featureName}": "supported"})

    def _set(self, properties: dict[str, str]) -> None:
        self._spark.sql(f"ALTER TABLE {self._name} SET{_arguments.properties(properties)}")

    def dropFeatureSupport(self, featureName: str, truncateHistory: bool | None = None) -> None:
        check("featureName", featureName, str, ValueError)
        if truncateHistory is not None:
            check("truncateHistory", truncateHistory, bool, ValueError)
        truncation = " TRUNCATE HISTORY" if truncateHistory else ""
        self._spark.sql(f"ALTER TABLE {self._name} DROP FEATURE {sql.string(featureName)}{truncation}")

    def clone(
        self, target: str, isShallow: bool = False, replace: bool = False, properties: dict[str, str] | None = None
    ) -> Self:
        return self._clone("", target, isShallow, replace, properties)

    def cloneAtVersion(
        self,
        version: int,
        target: str,
        isShallow: bool = False,
        replace: bool = False,
        properties: dict[str, str] | None = None,
    ) -> Self:
        check("version", version, int)
        return self._clone(f" VERSION AS OF {version}", target, isShallow, replace, properties)

    def cloneAtTimestamp(
        self,
        timestamp: str,
        target: str,
        isShallow: bool = False,
        replace: bool = False,
        properties: dict[str, str] | None = None,
    ) -> Self:
        check("timestamp", timestamp, str)
        return self._clone(f" TIMESTAMP AS OF {sql.string(timestamp)}", target, isShallow, replace, properties)

    def _clone(
        self, moment: str, target: str, is_shallow: bool, replaces: bool, properties: dict[str, str] | None
    ) -> Self:
        """`target` is a path or a table's name."""
        check("target", target, str)
        check("isShallow", is_shallow, bool)
        check("replace", replaces, bool)
        check("properties", {} if properties is None else properties, dict)
        for text in (it for pair in (properties or {}).items() for it in pair):
            check("each property's name and value", text, str)
        name = f"delta.{sql.name(place(target))}" if "/" in target and "`" not in target else target
        source = f"{'SHALLOW' if is_shallow else 'DEEP'} CLONE {self._name}{moment}"
        self._spark.sql(
            f"CREATE {'OR REPLACE ' * replaces}TABLE {name} {source}{_arguments.properties(properties or {})}"
        )
        return type(self)(self._spark, name)


class DeltaOptimizeBuilder(Partial):
    def __init__(self, spark: SparkSession, table: str) -> None:
        self._spark, self._table = spark, table
        self._filters: list[str] = []

    def where(self, partitionFilter: str) -> Self:
        self._filters.append(partitionFilter)
        return self

    def executeCompaction(self) -> DataFrame:
        return self._execute("")

    def executeZOrderBy(self, *cols: Any) -> DataFrame:
        return self._execute(f" ZORDER BY ({', '.join(_arguments.names('executeZOrderBy', cols))})")

    def _execute(self, order: str) -> DataFrame:
        condition = " AND ".join(f"({it})" if len(self._filters) > 1 else it for it in self._filters)
        return self._spark.sql(f"OPTIMIZE {self._table}{clause('WHERE', condition or None)}{order}")

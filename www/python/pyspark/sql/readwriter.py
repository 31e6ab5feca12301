"""`spark.read` and `df.write`."""

import json
from typing import TYPE_CHECKING, Any, Self

from _deltalab import sql
from _deltalab.lacks import Partial, lacks
from _deltalab.paths import lab_path

from .._engine import request, spell_option
from ..errors import AnalysisException, IllegalArgumentException
from . import _values
from .types import StructType

if TYPE_CHECKING:
    from .dataframe import DataFrame
    from .session import SparkSession

#: Options that stand for a setting, for the length of one write.
_SETTINGS = {
    "usermetadata": "spark.databricks.delta.commitInfo.userMetadata",
    "maxrecordsperfile": "spark.sql.files.maxRecordsPerFile",
    "partitionoverwritemode": "spark.sql.sources.partitionOverwriteMode",
    "mergeschema": "spark.databricks.delta.schema.autoMerge.enabled",
}
_FEED_BOUNDS = ("startingversion", "startingtimestamp", "endingversion", "endingtimestamp")


def place(path: Any) -> str:
    """A path as SQL takes it. A URL keeps its scheme, since VACUUM minds whether a table is on S3."""
    return str(path) if ":/" in str(path) else lab_path(path)


class _Options(Partial):
    def __init__(self) -> None:
        self._format = "delta"
        #: Names are in lower case, as Spark ignores their case. A table property keeps its own.
        self._options: dict[str, str] = {}

    def format(self, source: str) -> Self:
        self._format = source.lower()
        return self

    def option(self, key: str, value: object) -> Self:
        if value is not None:
            self._options[key if key.startswith("delta.") else key.lower()] = spell_option(value)
        return self

    def options(self, **options: object) -> Self:
        for key, value in options.items():
            self.option(key, value)
        return self

    def _refuse_others(self, *known: str) -> None:
        for key in self._options:
            if key not in known:
                raise lacks(f"the {self._format} option {key}")


class DataFrameReader(_Options):
    def __init__(self, spark: "SparkSession") -> None:
        super().__init__()
        self._spark = spark

    def schema(self, schema: StructType | str) -> Self:
        return self.option("schema", (_values.parse_schema(schema) if isinstance(schema, str) else schema)._sql())

    def load(
        self, path: Any = None, format: str | None = None, schema: StructType | str | None = None, **options: object
    ) -> "DataFrame":
        self.format(format or self._format).options(**options)
        if schema is not None:
            self.schema(schema)
        path = self._options.pop("path", None) if path is None else path
        if not path:
            raise IllegalArgumentException("Say which path to read.")
        if isinstance(path, list):
            frames = [self.load(each) for each in path]
            # A union goes by position. Spark does so only for CSV, and otherwise goes by name.
            if self._format != "csv" and any(frame.columns != frames[0].columns for frame in frames):
                raise lacks("reading a list of paths whose columns differ. Give their folder, or a pattern")
            return self._spark.sql(" UNION ALL ".join(frame._query for frame in frames))
        if self._format == "delta":
            return self.table(f"delta.{sql.name(place(path))}")
        if self._format == "parquet":
            self._refuse_others("mergeschema")
            return self._spark.table(f"parquet.{sql.name(place(path))}")
        if self._format not in ("csv", "json", "text"):
            raise lacks(f"the format {self._format}")
        arguments = ", ".join(map(sql.string, [self._format, place(path), json.dumps(self._options)]))
        return self._spark.table(f"lab_read_files({arguments})")

    def table(self, tableName: str) -> "DataFrame":
        options = self._options
        if options.get("readchangefeed", options.get("readchangedata", "")).lower() == "true":
            self._refuse_others("readchangefeed", "readchangedata", *_FEED_BOUNDS)
            given = [key for key in _FEED_BOUNDS if key in options]
            if not given or not given[0].startswith("starting"):
                raise AnalysisException("The change feed needs a startingVersion or a startingTimestamp.")
            bounds = [str(int(options[key])) if key.endswith("version") else sql.string(options[key]) for key in given]
            return self._spark.table(f"table_changes({sql.string(tableName)}, {', '.join(bounds)})")
        self._refuse_others("versionasof", "timestampasof")
        if len(options) > 1:
            raise IllegalArgumentException("Give versionAsOf or timestampAsOf, and not both.")
        if "versionasof" in options:
            tableName += f" VERSION AS OF {sql.string(options['versionasof'])}"
        if "timestampasof" in options:
            tableName += f" TIMESTAMP AS OF {sql.string(options['timestampasof'])}"
        return self._spark.table(tableName)

    def csv(self, path: Any, schema: StructType | str | None = None, **options: Any) -> "DataFrame":
        return self.load(path, "csv", schema, **options)

    def json(self, path: Any, schema: StructType | str | None = None, **options: Any) -> "DataFrame":
        return self.load(path, "json", schema, **options)

    def text(self, paths: Any, **options: Any) -> "DataFrame":
        return self.load(paths, "text", **options)

    def parquet(self, *paths: Any, **options: Any) -> "DataFrame":
        return self.load(list(paths), "parquet", **options)


class DataFrameWriter(_Options):
    def __init__(self, query: str) -> None:
        super().__init__()
        self._query, self._mode = query, "error"
        self._partition_by: list[str] | None = None

    def mode(self, saveMode: str | None) -> Self:
        mode = (saveMode or self._mode).lower()
        if mode not in ("append", "overwrite", "ignore", "error", "errorifexists", "default"):
            raise IllegalArgumentException(f"The mode is 'append', 'overwrite', 'ignore' or 'error', not {saveMode!r}.")
        self._mode = "error" if mode in ("errorifexists", "default") else mode
        return self

    def partitionBy(self, *cols: Any) -> Self:
        self._partition_by = list(cols[0] if len(cols) == 1 and isinstance(cols[0], list | tuple) else cols)
        return self

    def save(
        self,
        path: Any = None,
        format: str | None = None,
        mode: str | None = None,
        partitionBy: Any = None,
        **options: Any,
    ) -> None:
        self._configure(format, mode, partitionBy, options)
        path = path or self._options.get("path")
        if not path:
            raise IllegalArgumentException("Say which path to save to.")
        self._write(place(path), is_named=False)

    def parquet(self, path: Any, mode: str | None = None, partitionBy: Any = None) -> None:
        self.save(path, "parquet", mode, partitionBy)

    def saveAsTable(
        self, name: str, format: str | None = None, mode: str | None = None, partitionBy: Any = None, **options: Any
    ) -> None:
        self._configure(format, mode, partitionBy, options)
        try:
            path, _ = request("locate", table=name)
        except AnalysisException as error:
            if error.getCondition() != "TABLE_OR_VIEW_NOT_FOUND" and self._mode in ("append", "overwrite"):
                if error.getCondition() == "DELTA_ONLY_OPERATION":
                    raise lacks("saveAsTable onto an Iceberg or plain Parquet table. Use insertInto") from None
                raise
            path = None
        if path is None or self._mode in ("error", "ignore"):
            request("create_as", statement=self._create_statement(name), settings=self._settings())
        elif self._format == "delta":
            self._write(path, is_named=True)
        else:
            raise AnalysisException(f"{name} is a Delta table, and this write is in the format {self._format}.")

    def insertInto(self, tableName: str, overwrite: bool | None = None) -> None:
        """Unlike the other ways to write, this lines columns up by their position."""
        self._refuse_others()
        verb = "OVERWRITE" if overwrite or (overwrite is None and self._mode == "overwrite") else "INTO"
        request("sql", text=f"INSERT {verb} {tableName} {self._query}")

    def _configure(self, format: str | None, mode: str | None, partition_by: Any, options: dict[str, Any]) -> None:
        self.format(format or self._format).mode(mode).options(**options)
        if partition_by is not None:
            self.partitionBy(partition_by)
        if self._format not in ("delta", "parquet"):
            raise lacks(f"writing in the format {self._format}")
        for_delta = ["replacewhere", "overwriteschema", *_SETTINGS, *self._properties()]
        self._refuse_others("path", "maxrecordsperfile", *(for_delta if self._format == "delta" else []))

    def _properties(self) -> dict[str, str]:
        return {key: value for key, value in self._options.items() if key.startswith("delta.")}

    def _settings(self) -> list[tuple[str, str]]:
        return [(setting, self._options[key]) for key, setting in _SETTINGS.items() if key in self._options]

    def _create_statement(self, name: str) -> str:
        replaces = self._mode == "overwrite" and self._format == "delta"
        words = [f"CREATE {'OR REPLACE ' * replaces}TABLE {'IF NOT EXISTS ' * (self._mode == 'ignore')}{name}"]
        words.append(f"USING {self._format}")
        if self._partition_by:
            words.append(f"PARTITIONED BY ({', '.join(map(sql.name, self._partition_by))})")
        if "path" in self._options:
            words.append(f"LOCATION {sql.string(place(self._options['path']))}")
        if pairs := [f"{sql.string(key)} = {sql.string(value)}" for key, value in self._properties().items()]:
            words.append(f"TBLPROPERTIES ({', '.join(pairs)})")
        return f"{' '.join(words)} AS {self._query}"

    def _write(self, path: str, *, is_named: bool) -> None:
        save = {
            "mode": self._mode,
            "schema_mode": "overwrite" if self._options.get("overwriteschema", "").lower() == "true" else None,
            "partition_by": self._partition_by,
            "predicate": self._options.get("replacewhere"),
            "properties": self._properties(),
        }
        target = {"path": path, "is_parquet": self._format == "parquet", "is_named": is_named}
        request("save", query=self._query, settings=self._settings(), save=save, **target)

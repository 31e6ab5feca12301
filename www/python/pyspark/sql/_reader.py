"""`spark.read`."""

import json
from typing import TYPE_CHECKING, Any, Self

from _deltalab import sql
from _deltalab.lacks import lacks

from .._engine import exception, request
from ..errors import AnalysisException, IllegalArgumentException
from . import types
from ._options import Options, place
from .types import StructType

if TYPE_CHECKING:
    from .dataframe import DataFrame
    from .session import SparkSession

_FEED = "readChangeFeed readChangeData startingVersion startingTimestamp endingVersion endingTimestamp"
_SEARCH = "pathGlobFilter basePath recursiveFileLookup"
_BAD_ROWS = "mode columnNameOfCorruptRecord"
#: The options that the engine takes, by format.
FOR_FILES = {
    "parquet": "schema mergeSchema",
    "csv": f"schema encoding {_BAD_ROWS} header inferSchema sep quote escape comment nullValue multiLine skipRows "
    "ignoreLeadingWhiteSpace ignoreTrailingWhiteSpace dateFormat timestampFormat timestampNTZFormat",
    "json": f"schema encoding {_BAD_ROWS} multiLine primitivesAsString",
    "text": "schema encoding wholeText lineSep",
}


class DataFrameReader(Options):
    def __init__(self, spark: "SparkSession") -> None:
        super().__init__()
        self._spark = spark

    def schema(self, schema: StructType | str) -> Self:
        return self.option("schema", (types.parse(schema) if isinstance(schema, str) else schema)._sql())

    def load(
        self, path: Any = None, format: str | None = None, schema: StructType | str | None = None, **options: object
    ) -> "DataFrame":
        self.format(format or self._format).options(**options)
        if schema is not None:
            self.schema(schema)
        path = self._options.get("path") if path is None else path
        if hasattr(path, "getNumPartitions"):
            raise lacks("reading an RDD of strings. Write them to a file, or use from_json")
        if not path:
            raise IllegalArgumentException("Say which path to read.")
        paths = list(map(place, path if isinstance(path, list) else [path]))
        if self._format != "delta":
            return self._files(paths)
        if len(paths) > 1:
            raise AnalysisException("A Delta table is read by its one folder.", "DELTA_MULTIPLE_LOAD_PATH")
        return self.table(f"delta.{sql.name(paths[0])}")

    def _files(self, paths: list[str]) -> "DataFrame":
        """As in Spark, the DataFrame keeps to the files that are there now."""
        options = self._heeded(f"{FOR_FILES.get(self._format, '')} {_SEARCH}")
        names, base = options.pop("pathglobfilter", None), options.pop("basepath", None)
        options.pop("recursivefilelookup", None)
        has_partitions = not self._flag("recursiveFileLookup")
        files = request("list", paths=paths, names=names, base=base and place(base), has_partitions=has_partitions)
        arguments = [self._format, paths[0], json.dumps(options | {"files": json.dumps(files)})]
        return self._spark._relation(f"lab_read_files({', '.join(map(sql.string, arguments))})")

    def table(self, tableName: str) -> "DataFrame":
        self.format("delta")
        if "schema" in self._options:
            message = "A Delta table keeps its schema in its log, so a read cannot give it one."
            raise AnalysisException(message, "DELTA_UNSUPPORTED_SCHEMA_DURING_READ")
        options = self._heeded(f"versionAsOf timestampAsOf {_FEED}")
        if self._flag("readChangeFeed") or self._flag("readChangeData"):
            bounds = [bound for end in ("starting", "ending") if (bound := _bound(options, end))]
            if not _bound(options, "starting"):
                raise exception(
                    "The change feed needs a startingVersion or a startingTimestamp.", "DELTA_NO_START_FOR_CDC_READ"
                )
            return self._spark._relation(f"table_changes({sql.string(tableName)}, {', '.join(bounds)})")
        self._options = {key: value for key, value in options.items() if not key.startswith("readchange")}
        options = self._heeded("versionAsOf timestampAsOf")
        if len(options) > 1:
            raise IllegalArgumentException(
                "Give versionAsOf or timestampAsOf, and not both.", "INVALID_TIME_TRAVEL_SPEC"
            )
        if not options.get("versionasof", "0").removeprefix("-").isdecimal():
            raise lacks("a versionAsOf that is not a whole number, such as the name of an Iceberg branch")
        travel = "".join(
            f" {key.removesuffix('asof').upper()} AS OF {sql.string(value)}" for key, value in options.items()
        )
        return self._spark._relation(tableName + travel)

    def csv(self, path: Any, schema: StructType | str | None = None, **options: Any) -> "DataFrame":
        return self.load(path, "csv", schema, **options)

    def json(self, path: Any, schema: StructType | str | None = None, **options: Any) -> "DataFrame":
        return self.load(path, "json", schema, **options)

    def text(self, paths: Any, **options: Any) -> "DataFrame":
        return self.load(paths, "text", **options)

    def parquet(self, *paths: Any, **options: Any) -> "DataFrame":
        return self.load(list(paths), "parquet", **options)


def _bound(options: dict[str, str], end: str) -> str | None:
    version, time = options.get(f"{end}version"), options.get(f"{end}timestamp")
    if version is not None and time is not None:
        raise exception(f"Give {end}Version or {end}Timestamp, and not both.", "DELTA_MULTIPLE_CDC_BOUNDARY")
    if version is not None and not version.lstrip("-").isdecimal():
        raise exception(f"{end}Version is a whole number, not {version!r}.", "DELTA_ILLEGAL_OPTION")
    return version if time is None else sql.string(time)

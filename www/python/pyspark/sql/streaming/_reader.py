"""`spark.readStream`."""

import os
from typing import TYPE_CHECKING, Any, Self

from _deltalab import engine, sql
from _deltalab.lacks import lacks
from _deltalab.paths import lab_path

from ..._engine import ask, request
from ...errors import AnalysisException, IllegalArgumentException
from .. import types
from .._options import Options, place
from .._reader import FOR_FILES, DataFrameReader
from ..dataframe import DataFrame
from ..types import StructType

if TYPE_CHECKING:
    from ..session import SparkSession

_PACE = "maxFilesPerTrigger maxBytesPerTrigger"
_FOR_DELTA = (
    f"{_PACE} startingVersion startingTimestamp ignoreDeletes ignoreChanges skipChangeCommits failOnDataLoss "
    "readChangeFeed"
)
_LACKED = """schemaTrackingLocation excludeRegex ignoreFileDeletion withEventTimeOrder latestFirst fileNameOnly maxFileAge
    cleanSource rampUpTime cloudFiles.schemaHints cloudFiles.useNotifications cloudFiles.allowOverwrites
    cloudFiles.includeExistingFiles cloudFiles.cleanSource rescuedDataColumn"""
_AUTO_LOADER = (
    "cloudFiles is Databricks's Auto Loader. Here it is a plain folder source: it takes its columns once, when you call"
    " load, and has no _rescued_data. Databricks would stop at a new column, and add it at the next start."
)


class DataStreamReader(Options):
    def __init__(self, spark: "SparkSession") -> None:
        super().__init__()
        self._spark = spark

    def schema(self, schema: StructType | str) -> Self:
        return self.option("schema", (types.parse(schema) if isinstance(schema, str) else schema)._sql())

    def load(
        self, path: Any = None, format: str | None = None, schema: StructType | str | None = None, **options: object
    ) -> DataFrame:
        self.format(format or self._format).options(**options)
        if schema is not None:
            self.schema(schema)
        self._refuse_lacked()
        if self._format == "rate":
            return _source("rate", "", {key: it for key, it in self._options.items() if key == "rowspersecond"})
        if self._format not in ("delta", "cloudfiles", *FOR_FILES):
            raise lacks(f"the streaming source {self._format}")
        path = path or self._options.get("path")
        if not path:
            raise IllegalArgumentException("Say which path to read.")
        return self.table(f"delta.{sql.name(place(path))}") if self._format == "delta" else self._folder(path)

    def _refuse_lacked(self) -> None:
        for name in _LACKED.split():
            is_usual = self._options.get(name.lower()) == str(name.endswith("includeExistingFiles")).lower()
            if name.lower() in self._options and not is_usual:
                raise lacks(f"the streaming option {name}")
            self._options.pop(name.lower(), None)

    def table(self, tableName: str) -> DataFrame:
        self._refuse_lacked()
        if "schema" in self._options:
            message = "A Delta table keeps its schema in its log, so a stream cannot give it one."
            raise AnalysisException(message, "DELTA_SPECIFY_SCHEMA_AT_READ_TIME")
        if self._options.keys() & {"versionasof", "timestampasof"}:
            message = "A stream cannot travel in time. Use startingVersion or startingTimestamp."
            raise AnalysisException(message, "DELTA_UNSUPPORTED_TIME_TRAVEL_VIEWS")
        if "`" not in tableName and ask("table", name=tableName)["tableType"] in ("TEMPORARY", "VIEW"):
            view = self._spark.table(tableName)
            if not view.isStreaming:
                raise AnalysisException(f"{tableName} is a view, and not one of a stream. Read its table instead.")
            return view
        if "readchangedata" in self._options:
            self._options["readchangefeed"] = self._options.pop("readchangedata")
        if self._options.pop("ignoremissingfiles", "false") != "false":
            engine.note(
                "Delta ignores the option ignoreMissingFiles. The setting spark.sql.files.ignoreMissingFiles works."
            )
        source = _source("delta", ask("locate", table=tableName)["path"], self.format("delta")._heeded(_FOR_DELTA))
        return source if "`" in tableName else source.alias(tableName.rpartition(".")[2])

    def _folder(self, path: Any) -> DataFrame:
        infers = (ask("settings").get("spark.sql.streaming.schemaInference") or "").lower() == "true"
        if self._format == "cloudfiles":
            infers = self._as_auto_loader()
        if not os.path.exists(lab_path(path)) and not any(sign in str(path) for sign in "*?{["):
            raise AnalysisException(f"Nothing is stored at {lab_path(path)}.", "PATH_NOT_FOUND")
        options = self._heeded(f"{FOR_FILES.get(self._format, '')} {_PACE} pathGlobFilter recursiveFileLookup")
        if self._format == "text":
            options.setdefault("schema", "value STRING")
        if "schema" not in options:
            if not infers:
                raise IllegalArgumentException("A stream of files needs a schema. Give it one with .schema(…).")
            reading = {key: it for key, it in options.items() if not key.endswith("pertrigger")}
            options["schema"] = DataFrameReader(self._spark).load(path, self._format, **reading).schema._sql()
        return _source(self._format, place(path), options)

    def _as_auto_loader(self) -> bool:
        """Turns its options into a folder's, and says whether to infer a schema."""
        engine.note(_AUTO_LOADER)
        own = {
            key.removeprefix("cloudfiles."): it for key, it in self._options.items() if key.startswith("cloudfiles.")
        }
        self._options = {key: it for key, it in self._options.items() if not key.startswith("cloudfiles.")}
        if "format" not in own:
            raise IllegalArgumentException("Say what the files hold, with the option cloudFiles.format.")
        if "schema" not in self._options and "schemalocation" not in own:
            raise IllegalArgumentException("Auto Loader needs a schema, or the option cloudFiles.schemaLocation.")
        self.format(own["format"]).options(**{key: it for key, it in own.items() if key.endswith("pertrigger")})
        has_types = own.get("infercolumntypes", "false").lower() == "true"
        if self._format == "csv":
            self._options = {"header": str("schema" not in self._options).lower(), **self._options}
            self.option("inferSchema", has_types)
        elif self._format == "json":
            self.option("primitivesAsString", not has_types)
        return True

    def csv(self, path: Any, schema: StructType | str | None = None, **options: Any) -> DataFrame:
        return self.load(path, "csv", schema, **options)

    def json(self, path: Any, schema: StructType | str | None = None, **options: Any) -> DataFrame:
        return self.load(path, "json", schema, **options)

    def parquet(self, path: Any, **options: Any) -> DataFrame:
        return self.load(path, "parquet", **options)

    def text(self, path: Any, **options: Any) -> DataFrame:
        return self.load(path, "text", **options)


def _source(format: str, path: str, options: dict[str, str]) -> DataFrame:
    source = {"format": format, "path": path, "options": options}
    return DataFrame._of(request("frame", operation={"stream": source}, inputs=[]))

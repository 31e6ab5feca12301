"""The session. There is one, and it is the lab's own: SQL cells share its catalog and its settings."""

from collections.abc import Iterable
from typing import Any, Self

from _deltalab import engine
from _deltalab.lacks import Partial, refuse_given

from .._engine import request, spell_option
from ..errors import AnalysisException, PySparkException, PySparkValueError
from . import _values, types
from .dataframe import DataFrame, NoResult, Source
from .readwriter import DataFrameReader
from .types import NullType, StructField, StructType

#: What tutorials set to bring Delta into Spark. In the lab it is there already.
_SETUP_KEYS = ("spark.sql.extensions", "spark.sql.catalog.spark_catalog", "spark.jars.packages")


class RuntimeConfig(Partial):
    def set(self, key: str, value: str | int | bool) -> None:
        request("set", key=key, value=spell_option(value))

    def unset(self, key: str) -> None:
        request("set", key=key, value=None)

    def get(self, key: str, default: Any = ...) -> Any:
        value, _ = request("setting", key=key)
        if value is None and default is ...:
            raise PySparkException(f"Nothing is set for {key}.", "SQL_CONF_NOT_FOUND")
        return default if value is None else value


class SparkContext(Partial):
    def setLogLevel(self, logLevel: str) -> None:
        """The lab logs nothing at any level."""


class Catalog(Partial):
    def tableExists(self, tableName: str) -> bool:
        try:
            SparkSession().table(tableName)
        except AnalysisException as error:
            return error.getCondition() != "TABLE_OR_VIEW_NOT_FOUND"
        return True


class Builder(Partial):
    def __init__(self) -> None:
        self._settings: dict[str, Any] = {}

    def __get__(self, instance: object, owner: type) -> "Builder":
        """`SparkSession.builder` is a new one each time."""
        return Builder()

    def appName(self, name: str) -> Self:
        return self

    def master(self, master: str) -> Self:
        if not master.startswith("local"):
            engine.note(f"The lab runs everything by itself, and does not connect to {master}.")
        return self

    def enableHiveSupport(self) -> Self:
        return self

    def config(self, key: str | None = None, value: Any = None, *, map: dict[str, Any] | None = None) -> Self:
        self._settings |= map or {str(key): value}
        return self

    def getOrCreate(self) -> "SparkSession":
        session = SparkSession()
        for key, value in self._settings.items():
            if key not in _SETUP_KEYS:
                session.conf.set(key, value)
        return session


class SparkSession(Partial):
    builder = Builder()
    version = "4.0.1"
    conf = RuntimeConfig()
    catalog = Catalog()
    sparkContext = SparkContext()

    @classmethod
    def getActiveSession(cls) -> Self:
        return cls()

    @property
    def read(self) -> DataFrameReader:
        return DataFrameReader(self)

    def stop(self) -> None:
        """The lab's session goes on, since SQL needs it."""

    def sql(self, sqlQuery: str, args: object = None, **kwargs: object) -> DataFrame:
        """A query waits for an action such as `show`. Any other statement runs at once."""
        refuse_given("spark.sql", args=args, **kwargs)
        text = sqlQuery.strip().rstrip(";")
        if "${" in text:
            text, _ = request("substitute", text=text)
        reply, content = request("sql", text=text)
        if "schema" not in reply:
            return NoResult()
        if not reply.get("is_query"):
            schema = types.from_log(reply["schema"])
            text = _values.as_query(_values.read_rows(content, schema), schema)
        return DataFrame(Source.of(text), text)

    def table(self, tableName: str) -> DataFrame:
        return DataFrame(Source(tableName))

    def range(self, start: int, end: int | None = None, step: int = 1, numPartitions: int | None = None) -> DataFrame:
        start, end = (0, start) if end is None else (start, end)
        frame = self.table(f"range({int(start)}, {int(end)}, {int(step)})")
        return frame.repartition(numPartitions or 1)

    def createDataFrame(self, data: Iterable[Any], schema: StructType | str | list[str] | None = None) -> DataFrame:
        """Takes tuples, dicts, Rows or a pandas DataFrame. `schema` gives types, or only the columns' names."""
        if hasattr(data, "itertuples") and hasattr(data, "columns"):
            schema = schema or [str(name) for name in data.columns]
            data = data.itertuples(index=False, name=None)
        rows = list(data)
        typed = _values.parse_schema(schema) if isinstance(schema, str) else schema
        if not isinstance(typed, types.DataType):
            typed = _inferred(rows, typed or [])
        elif not isinstance(typed, StructType):
            typed, rows = StructType([StructField("value", typed)]), [(value,) for value in rows]
        return self.sql(_values.as_query(rows, typed))


def _inferred(rows: list[Any], names: list[str]) -> StructType:
    if not rows:
        raise PySparkValueError("With no rows, the schema must give the types.", "CANNOT_INFER_EMPTY_SCHEMA")
    schema = _values.infer_schema(rows)
    if len(names) > len(schema):
        raise PySparkValueError(f"There are {len(names)} names for {len(schema)} columns.", "AXIS_LENGTH_MISMATCH")
    if not isinstance(rows[0], dict):
        for field, name in zip(schema, names, strict=False):
            field.name = name
    for field in schema:
        if field.dataType == NullType():
            raise PySparkValueError(f"{field.name} holds only None, so give its type.", "CANNOT_DETERMINE_TYPE")
    return schema

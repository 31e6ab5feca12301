"""`spark.catalog`, which asks what SHOW and DESCRIBE tell."""

from typing import TYPE_CHECKING, Any, NamedTuple

from _deltalab import sql
from _deltalab.lacks import Partial, lacks

from .._engine import ask, request
from ..errors import AnalysisException
from ._options import place
from .column import name_parts
from .dataframe import DataFrame
from .types import Row, StructType

if TYPE_CHECKING:
    from .session import SparkSession


class CatalogMetadata(NamedTuple):
    name: str
    description: str | None


class Database(NamedTuple):
    name: str
    catalog: str | None
    description: str | None
    locationUri: str


class Table(NamedTuple):
    name: str
    catalog: str | None
    namespace: list[str] | None
    description: str | None
    tableType: str
    isTemporary: bool

    @property
    def database(self) -> str | None:
        return self.namespace[0] if self.namespace else None


class Column(NamedTuple):
    name: str
    description: str | None
    dataType: str
    nullable: bool
    isPartition: bool
    isBucket: bool
    isCluster: bool


def _frame(statement: str) -> DataFrame:
    return DataFrame._of(ask("sql", text=statement, frame=None, settings=[]))


def _rows(statement: str) -> list[Row]:
    return _frame(statement)._rows_quietly()


def _like(pattern: str | None) -> str:
    return "" if pattern is None else f" LIKE {sql.string(pattern)}"


def _exists(statement: str) -> bool:
    try:
        _frame(statement)
    except AnalysisException as error:
        return error.getCondition() not in ("TABLE_OR_VIEW_NOT_FOUND", "SCHEMA_NOT_FOUND", "PATH_NOT_FOUND")
    return True


def _within(database: str | None, name: str) -> str:
    return name if database is None else f"{database}.{name}"


class Catalog(Partial):
    def __init__(self, spark: "SparkSession | None" = None) -> None:
        self._cached: set[Any] = set()

    def currentCatalog(self) -> str:
        return str(_rows("SELECT current_catalog()")[0][0])

    def currentDatabase(self) -> str:
        return str(_rows("SELECT current_database()")[0][0])

    def setCurrentCatalog(self, catalogName: str) -> None:
        _run(f"USE CATALOG {catalogName}")

    def setCurrentDatabase(self, dbName: str) -> None:
        _run(f"USE DATABASE {dbName}")

    def listCatalogs(self, pattern: str | None = None) -> list[CatalogMetadata]:
        return [CatalogMetadata(name, None) for (name,) in _rows(f"SHOW CATALOGS{_like(pattern)}")]

    def listDatabases(self, pattern: str | None = None) -> list[Database]:
        return [self.getDatabase(sql.name(name)) for (name,) in _rows(f"SHOW DATABASES{_like(pattern)}")]

    def getDatabase(self, dbName: str) -> Database:
        facts = dict(map(tuple, _rows(f"DESCRIBE DATABASE {dbName}")))
        return Database(facts["Namespace Name"], facts["Catalog Name"], facts.get("Comment"), facts["Location"])

    def databaseExists(self, dbName: str) -> bool:
        return _exists(f"DESCRIBE DATABASE {dbName}")

    def listTables(self, dbName: str | None = None, pattern: str | None = None) -> list[Table]:
        found = _rows(f"SHOW TABLES{f' IN {dbName}' if dbName else ''}{_like(pattern)}")
        within = dbName or sql.name(self.currentDatabase())
        return [self.getTable(_within(within if database else None, sql.name(name))) for database, name, _ in found]

    def getTable(self, tableName: str) -> Table:
        return Table(**ask("table", name=tableName))

    def tableExists(self, tableName: str, dbName: str | None = None) -> bool:
        return _exists(f"SELECT * FROM {_within(dbName, tableName)}")

    def listColumns(self, tableName: str, dbName: str | None = None) -> list[Column]:
        name = _within(dbName, tableName)
        described = [row[0] for row in _rows(f"DESCRIBE {name}")]

        def listed_under(title: str) -> list[str]:
            return described[described.index(title) + 2 :] if title in described else []

        partitions, clusters = listed_under("# Partition Information"), listed_under("# Clustering Information")
        return [
            Column(
                it.name,
                it.metadata.get("comment"),
                it.dataType.simpleString(),
                it.nullable,
                it.name in partitions,
                False,
                it.name in clusters,
            )
            for it in _frame(f"SELECT * FROM {name}").schema
        ]

    def createTable(
        self,
        tableName: str,
        path: str | None = None,
        source: str | None = None,
        schema: StructType | None = None,
        description: str | None = None,
        **options: str,
    ) -> DataFrame:
        if options:
            raise lacks("options for createTable")
        words = [f"CREATE TABLE {tableName}", f"({schema.toDDL()})" if schema else "", f"USING {source or 'delta'}"]
        words += [
            f"{word} {sql.string(it)}"
            for word, it in [("COMMENT", description), ("LOCATION", path and place(path))]
            if it
        ]
        _run(" ".join(words))
        return _frame(f"SELECT * FROM {tableName}")

    def dropTempView(self, viewName: str) -> bool:
        return self._drop(sql.name(viewName))

    def dropGlobalTempView(self, viewName: str) -> bool:
        return self._drop(f"global_temp.{sql.name(viewName)}")

    def _drop(self, name: str) -> bool:
        is_there = self.tableExists(name) and self.getTable(name).isTemporary
        if is_there:
            _run(f"DROP VIEW {name}")
        return is_there

    def cacheTable(self, tableName: str, storageLevel: object = None) -> None:
        """The lab keeps no copy, and only remembers that it was asked to."""
        self._cached.add(self._key(tableName))

    def uncacheTable(self, tableName: str) -> None:
        self._cached.discard(self._key(tableName))

    def isCached(self, tableName: str) -> bool:
        return self._key(tableName) in self._cached

    def _key(self, name: str) -> tuple[Any, ...]:
        table = self.getTable(name)
        return table.catalog, table.database, name_parts(name)[-1].lower()

    def clearCache(self) -> None:
        self._cached.clear()

    def refreshTable(self, tableName: str) -> None:
        _run(f"REFRESH TABLE {tableName}")

    def refreshByPath(self, path: str) -> None:
        """The lab caches nothing, so there is nothing to refresh."""


def _run(statement: str) -> None:
    request("sql", text=statement, frame=None, settings=[])

"""`DeltaTable.create` and its like, which gather one CREATE TABLE."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from _deltalab import sql
from _deltalab.lacks import Partial
from pyspark._engine import ask, exception
from pyspark.sql import SparkSession
from pyspark.sql.readwriter import place
from pyspark.sql.types import DataType, StructField, StructType

from ._arguments import check, clause, names, properties

if TYPE_CHECKING:
    from .tables import DeltaTable


@dataclass
class IdentityGenerator:
    start: int = 1
    step: int = 1


def _identity(when: str, generator: IdentityGenerator) -> str:
    if generator.step == 0:
        raise ValueError("An identity column cannot count in steps of 0.")
    return f" GENERATED {when} AS IDENTITY (START WITH {int(generator.start)} INCREMENT BY {int(generator.step)})"


def _generation(always: Any, by_default: Any) -> str:
    if always is not None and by_default is not None:
        raise ValueError("A column takes generatedAlwaysAs or generatedByDefaultAs, and not both.")
    if by_default is not None and not isinstance(by_default, IdentityGenerator):
        raise TypeError("generatedByDefaultAs takes an IdentityGenerator.")
    if by_default is not None:
        return _identity("BY DEFAULT", by_default)
    if isinstance(always, IdentityGenerator):
        return _identity("ALWAYS", always)
    if always is not None:
        check("generatedAlwaysAs", always, str)
    return "" if always is None else f" GENERATED ALWAYS AS ({always})"


class DeltaTableBuilder(Partial):
    def __init__(self, spark: SparkSession, verb: str, open_table: Callable[[SparkSession, str], "DeltaTable"]) -> None:
        self._spark, self._verb, self._open_table = spark, verb, open_table
        self._name: str | None = None
        self._location: str | None = None
        self._comment: str | None = None
        self._columns: list[str] = []
        self._layout: dict[str, list[str]] = {}
        self._properties: dict[str, str] = {}

    def tableName(self, identifier: str) -> Self:
        check("identifier", identifier, str)
        self._name = identifier
        return self

    def location(self, location: str) -> Self:
        check("location", location, str)
        self._location = place(location)
        return self

    def comment(self, comment: str) -> Self:
        check("comment", comment, str)
        self._comment = sql.string(comment)
        return self

    def addColumn(
        self,
        colName: str,
        dataType: DataType | str,
        nullable: bool = True,
        generatedAlwaysAs: str | IdentityGenerator | None = None,
        generatedByDefaultAs: IdentityGenerator | None = None,
        comment: str | None = None,
    ) -> Self:
        check("colName", colName, str)
        check("nullable", nullable, bool)
        if comment is not None:
            check("comment", comment, str)
        if isinstance(dataType, DataType):
            dataType = dataType._ddl()
        check("dataType", dataType, str)
        ask("type", text=dataType)
        generation, described = _generation(generatedAlwaysAs, generatedByDefaultAs), comment and sql.string(comment)
        not_null = "" if nullable else " NOT NULL"
        self._columns.append(
            f"{sql.name(colName)} {dataType}{not_null}{generation}{clause('COMMENT', described or None)}"
        )
        return self

    def addColumns(self, cols: StructType | list[StructField]) -> Self:
        if not isinstance(cols, StructType | list) or not all(isinstance(field, StructField) for field in cols):
            raise TypeError("addColumns takes a StructType, or a list of StructFields.")
        for field in cols:
            generated, comment = map(field.metadata.get, ["delta.generationExpression", "comment"])
            self.addColumn(field.name, field.dataType, field.nullable, generated, comment=comment)
        return self

    def partitionedBy(self, *cols: Any) -> Self:
        self._layout["PARTITIONED"] = names("partitionedBy", cols)
        return self

    def clusterBy(self, *cols: Any) -> Self:
        self._layout["CLUSTER"] = names("clusterBy", cols)
        return self

    def property(self, key: str, value: str) -> Self:
        check("key", key, str)
        check("value", value, str)
        self._properties[key] = value
        return self

    def execute(self) -> "DeltaTable":
        if self._name is None and self._location is None:
            raise exception("Give the table a name or a location.", "DELTA_CREATE_TABLE_MISSING_TABLE_NAME_OR_LOCATION")
        if len(self._layout) > 1:
            raise exception("A table is partitioned or clustered, not both.", "DELTA_CLUSTER_BY_WITH_PARTITIONED_BY")
        name = self._name or f"delta.{sql.name(str(self._location))}"
        columns = f" ({', '.join(self._columns)})" if self._columns else ""
        layout = "".join(f" {kind} BY ({', '.join(keys)})" for kind, keys in self._layout.items() if keys)
        location = clause("LOCATION", self._name and self._location and sql.string(self._location))
        details = f"{layout}{location}{clause('COMMENT', self._comment)}{properties(self._properties)}"
        self._spark.sql(f"{self._verb} {name}{columns} USING delta{details}")
        return self._open_table(self._spark, name)

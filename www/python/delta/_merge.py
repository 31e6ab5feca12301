"""`DeltaTable.merge` and its clauses."""

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from _deltalab import sql
from _deltalab.lacks import Partial
from pyspark._engine import ask, exception, request
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.column import as_column, as_sql

from ._arguments import Expression, Values, assignments, check_values, clause, expression

if TYPE_CHECKING:
    from .tables import DeltaTable

#: In the order in which SQL wants the clauses.
_WHENS = ("MATCHED", "NOT MATCHED", "NOT MATCHED BY SOURCE")


@dataclass(frozen=True)
class Join:
    target: "DeltaTable"
    source: DataFrame
    condition: Expression

    def source_alias(self) -> str:
        return _qualifier(self.source) or "source"

    def qualify(self, reference: dict[str, Any]) -> str | None:
        target = self.target.toDF()
        is_target = reference["frame"] != self.source._id and _has(target, reference)
        return self.source_alias() if _has(self.source, reference) and not is_target else _qualifier(target)

    def sql(self) -> str:
        source = f"lab.handed_over AS {sql.name(self.source_alias())}"
        return f"{self.target._aliased()} USING {source} ON {expression(self.condition, self.qualify)}"

    def check_is_current(self) -> None:
        """A MERGE works from the columns that its DeltaTable was made with."""
        then, now = self.target._identity_marks, ask("locate", table=self.target._name)["identity_marks"]
        again = "Get the table again, with DeltaTable.forName or forPath."
        if len(then) != len(now):
            raise exception(
                f"The table's columns have changed since this DeltaTable was made. {again}",
                "DELTA_SCHEMA_CHANGE_SINCE_ANALYSIS",
            )
        if then != now:
            raise exception(
                f"An identity column has moved on since this DeltaTable was made. {again}", "DELTA_METADATA_CHANGED"
            )


def _qualifier(frame: DataFrame) -> str | None:
    return next((field["qualifier"] for field in frame._described["fields"] if field["qualifier"]), None)


def _has(frame: DataFrame, reference: dict[str, Any]) -> bool:
    return any(field["origin"] == reference["origin"] for field in frame._described["fields"])


class DeltaMergeBuilder(Partial):
    """Each clause gives a new builder, and leaves this one as it was."""

    def __init__(
        self, spark: SparkSession, join: Join | str, clauses: tuple[tuple[str, str], ...] = (), evolves: bool = False
    ) -> None:
        """`join` may be SQL, from the target's name to the end of ON."""
        self._spark, self._join, self._clauses, self._evolves = spark, join, clauses, evolves

    def _qualify(self, reference: dict[str, Any]) -> str | None:
        return None if isinstance(self._join, str) else self._join.qualify(reference)

    def whenMatchedUpdate(self, condition: Expression | None = None, set: Values | None = None) -> Self:
        return self._with("MATCHED", condition, f"UPDATE SET {assignments(check_values('set', set), self._qualify)}")

    def whenMatchedUpdateAll(self, condition: Expression | None = None) -> Self:
        return self._with("MATCHED", condition, "UPDATE SET *")

    def whenMatchedDelete(self, condition: Expression | None = None) -> Self:
        return self._with("MATCHED", condition, "DELETE")

    def whenNotMatchedInsert(self, condition: Expression | None = None, values: Values | None = None) -> Self:
        given = check_values("values", values)
        columns = ", ".join(as_sql(as_column(name)) for name in given)
        sources = ", ".join(expression(value, self._qualify) for value in given.values())
        return self._with("NOT MATCHED", condition, f"INSERT ({columns}) VALUES ({sources})")

    def whenNotMatchedInsertAll(self, condition: Expression | None = None) -> Self:
        return self._with("NOT MATCHED", condition, "INSERT *")

    def whenNotMatchedBySourceUpdate(self, condition: Expression | None = None, set: Values | None = None) -> Self:
        return self._with(_WHENS[2], condition, f"UPDATE SET {assignments(check_values('set', set), self._qualify)}")

    def whenNotMatchedBySourceDelete(self, condition: Expression | None = None) -> Self:
        return self._with(_WHENS[2], condition, "DELETE")

    def withSchemaEvolution(self) -> Self:
        return type(self)(self._spark, self._join, self._clauses, evolves=True)

    def execute(self) -> DataFrame:
        ordered = sorted(self._clauses, key=lambda it: _WHENS.index(it[0]))
        if not ordered:
            raise exception(
                "A merge needs at least one clause, such as whenMatchedUpdateAll().", "DELTA_MERGE_MISSING_WHEN"
            )
        for (when, rest), (following, _) in itertools.pairwise(ordered):
            if when == following and rest.startswith(" THEN"):
                condition = f"DELTA_NON_LAST_{when.replace(' ', '_')}_CLAUSE_OMIT_CONDITION"
                raise exception(f"Of the clauses for WHEN {when}, only the last may have no condition.", condition)
        head, clauses = (
            f"MERGE {'WITH SCHEMA EVOLUTION ' * self._evolves}INTO",
            " ".join(f"WHEN {a}{b}" for a, b in ordered),
        )
        if isinstance(self._join, str):
            return self._spark.sql(f"{head} {self._join} {clauses}")
        self._join.check_is_current()
        return DataFrame._of(
            request("sql", text=f"{head} {self._join.sql()} {clauses}", frame=self._join.source._id, settings=[])
        )

    def _with(self, when: str, condition: Expression | None, action: str) -> Self:
        test = None if condition is None else expression(condition, self._qualify)
        return type(self)(
            self._spark, self._join, (*self._clauses, (when, f"{clause('AND', test)} THEN {action}")), self._evolves
        )

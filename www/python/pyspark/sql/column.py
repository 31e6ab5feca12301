"""A column is an expression that is yet to be bound. One taken from a DataFrame knows which."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from _deltalab import sql
from _deltalab.lacks import lacks, refuse_given

from ..errors import IllegalArgumentException, PySparkAttributeError, PySparkTypeError, PySparkValueError
from . import _expressions
from ._expressions import Node, to_sql
from .types import DataType

if TYPE_CHECKING:
    from .window import WindowSpec


def name_parts(name: str) -> list[str]:
    """Dots divide a name, except between backticks."""
    parts = re.findall(r"`(?:[^`]|``)*`|[^.]+", name) or [name]
    return [part[1:-1].replace("``", "`") if part.startswith("`") else part for part in parts]


def as_column(value: "Column | str") -> "Column":
    """A column, or else a column's name."""
    if isinstance(value, Column):
        return value
    if not isinstance(value, str):
        message = f"A column or its name is needed here, not the {type(value).__name__} {value!r}. Try lit()."
        raise PySparkTypeError(message, "NOT_COLUMN_OR_STR")
    parts = name_parts(value)
    return Column(Node("star", parts[:-1]) if value == "*" or value.endswith(".*") else Node("name", parts))


def as_value(value: Any) -> "Column":
    """A column, or else a constant."""
    if isinstance(value, Column):
        return value
    if type(value).__module__ == "numpy":
        value = value.tolist()
    if isinstance(value, str):
        return Column(Node("text", str.__str__(value)))
    if isinstance(value, list):
        return call("array", *value)
    try:
        return Column(Node("constant", sql.literal(value)))
    except TypeError as error:
        raise PySparkTypeError(str(error), "UNSUPPORTED_FEATURE.LITERAL_TYPE") from None


def call(name: str, *operands: Any, is_distinct: bool = False, ignores_nulls: bool = False) -> "Column":
    """An operand that is not a column is a constant."""
    nodes = (as_value(each)._node for each in operands)
    return Column(_expressions.call(name, nodes, is_distinct=is_distinct, ignores_nulls=ignores_nulls))


def listed(given: Sequence[Any]) -> list[Any]:
    """For a method that takes several things, or one list of them."""
    return list(given[0] if len(given) == 1 and isinstance(given[0], list | tuple | set) else given)


def encode(columns: Iterable["Column | str"]) -> list[list[dict[str, Any]]]:
    """As the engine takes them."""
    return [node.terms() for node in _expressions.spread(as_column(each)._node for each in columns)]


def operand(value: Any) -> str:
    """A column, or else a constant, as SQL."""
    return to_sql(as_value(value)._node.without("alias"))


def as_sql(value: "Column | str") -> str:
    """A column as SQL, or else SQL in a string."""
    return value if isinstance(value, str) else operand(as_column(value))


def _operator(name: str) -> Callable[..., "Column"]:
    return lambda *operands: call(name, *operands)


def _reflected(name: str) -> Callable[..., "Column"]:
    return lambda *operands: call(name, *reversed(operands))


def _ordered(*, ascends: bool, nulls_first: bool) -> Callable[["Column"], "Column"]:
    order = {"ascends": ascends, "nulls_first": nulls_first}
    return lambda self: Column(Node("order", order, [self._node.without("order")]))


class Column:
    def __init__(self, text: Node | str, *, selected: str | None = None, order: str = "") -> None:
        """`text` may be SQL, with `selected` for how a SELECT would write it, and `ASC` or `DESC` for `order`."""
        self._node: Node = text if isinstance(text, Node) else Node("sql", selected or text)
        if order:
            self._node = (self.desc() if order == "DESC" else self.asc())._node

    __add__, __radd__ = _operator("+"), _reflected("+")
    __sub__, __rsub__ = _operator("-"), _reflected("-")
    __mul__, __rmul__ = _operator("*"), _reflected("*")
    __truediv__, __rtruediv__ = _operator("/"), _reflected("/")
    __mod__, __rmod__ = _operator("%"), _reflected("%")
    __pow__, __rpow__ = _operator("power"), _reflected("power")
    __and__, __rand__ = _operator("and"), _operator("and")
    __or__, __ror__ = _operator("or"), _operator("or")
    __neg__, __invert__ = _operator("negative"), _operator("not")
    __lt__, __le__, __gt__, __ge__ = _operator("<"), _operator("<="), _operator(">"), _operator(">=")
    __eq__: Any = _operator("=")
    bitwiseAND, bitwiseOR, bitwiseXOR = _operator("&"), _operator("|"), _operator("^")
    isNull, isNotNull, isNaN = _operator("isnull"), _operator("isnotnull"), _operator("isnan")
    asc = asc_nulls_first = _ordered(ascends=True, nulls_first=True)
    desc = desc_nulls_last = _ordered(ascends=False, nulls_first=False)
    asc_nulls_last = _ordered(ascends=True, nulls_first=False)
    desc_nulls_first = _ordered(ascends=False, nulls_first=True)

    def __ne__(self, *other: Any) -> Any:
        return call("not", call("=", self, *other))

    def __getitem__(self, *key: Any) -> "Column":
        if not isinstance(key[0], slice):
            return call("[]", self, *key)
        if key[0].step is not None:
            raise PySparkValueError("A slice of a column is a start and a length, with no step.", "SLICE_WITH_STEP")
        return self.substr(key[0].start, key[0].stop)

    def __getattr__(self, name: str) -> "Column":
        if name.startswith("__") or name == "_node":
            raise PySparkAttributeError(f"A Column has no {name}.", "CANNOT_ACCESS_TO_DUNDER")
        return self[name]

    def _method(self, function: str, given: tuple[Any, ...], named: dict[str, Any], names: str) -> "Column":
        operands = [*given, *(named.pop(name) for name in names.split()[len(given) :] if name in named)]
        if named or len(operands) != len(names.split()):
            raise PySparkTypeError(f"This method of Column takes: {', '.join(names.split())}.", "WRONG_NUM_ARGS")
        return call(function, self, *operands)

    def getItem(self, *given: Any, **named: Any) -> "Column":
        return self._method("[]", given, named, "key")

    def getField(self, *given: Any, **named: Any) -> "Column":
        return self._method("[]", given, named, "name")

    def eqNullSafe(self, *given: Any, **named: Any) -> "Column":
        return self._method("<=>", given, named, "other")

    def like(self, *given: Any, **named: Any) -> "Column":
        return self._method("like", given, named, "other")

    def ilike(self, *given: Any, **named: Any) -> "Column":
        return self._method("ilike", given, named, "other")

    def rlike(self, *given: Any, **named: Any) -> "Column":
        return self._method("rlike", given, named, "other")

    def startswith(self, *given: Any, **named: Any) -> "Column":
        return self._method("startswith", given, named, "other")

    def endswith(self, *given: Any, **named: Any) -> "Column":
        return self._method("endswith", given, named, "other")

    def contains(self, *given: Any, **named: Any) -> "Column":
        return self._method("contains", given, named, "other")

    def substr(self, *given: Any, **named: Any) -> "Column":
        return self._method("substr", given, named, "startPos length")

    def between(self, *given: Any, **named: Any) -> "Column":
        _, low, high = map(Column, self._method("between", given, named, "lowerBound upperBound")._node.operands)
        return call("and", self >= low, self <= high)

    def isin(self, *values: Any) -> "Column":
        members = listed(values)
        return call("in", self, *members) if members else as_value(False)

    def withField(self, fieldName: str, col: "Column") -> "Column":
        return call("with field", self, require_column(col, "withField"), *name_parts(fieldName))

    def dropFields(self, *fieldNames: str) -> "Column":
        whole = self
        for name in fieldNames:
            whole = call("without field", whole, *name_parts(name))
        return whole

    def alias(self, name: str, *more: str, metadata: dict[str, Any] | None = None) -> "Column":
        """A generator such as `posexplode` takes a name for each of its columns."""
        refuse_given("Column.alias", metadata=metadata or None)
        return Column(Node("alias", [name, *more], [self._node.without("alias")]))

    name = alias

    def cast(self, dataType: DataType | str) -> "Column":
        return call("cast", self, _type_text(dataType))

    astype = cast

    def try_cast(self, dataType: DataType | str) -> "Column":
        return call("try_cast", self, _type_text(dataType))

    def when(self, condition: "Column", value: Any) -> "Column":
        return Case(call("case when", *self._branches("when"), require_column(condition, "when"), value)._node)

    def otherwise(self, value: Any) -> "Column":
        return call("case when", *self._branches("otherwise"), value)

    def _branches(self, method: str) -> list["Column"]:
        if not self._node.is_call("case when") or len(self._node.operands) % 2:
            raise IllegalArgumentException(f"{method}() follows when(), and nothing follows otherwise().")
        return list(map(Column, self._node.operands))

    def over(self, window: "WindowSpec") -> "Column":
        if not hasattr(window, "_over"):
            raise PySparkTypeError("over() takes a window, such as Window.orderBy(…).", "NOT_WINDOWSPEC")
        if self._node.kind == "alias":
            return Column(self._node.operands[0]).over(window).alias(*self._node.value)
        return Column(window._over(self._node))

    def outer(self) -> NoReturn:
        raise lacks("Column.outer. Write the subquery in SQL")

    def __contains__(self, item: Any) -> NoReturn:
        message = "`in` does not work on a column. Use contains(), isin() or array_contains()."
        raise PySparkValueError(message, "CANNOT_APPLY_IN_FOR_COLUMN")

    def __bool__(self) -> NoReturn:
        message = "A column is neither true nor false. Write & for and, | for or and ~ for not, with brackets."
        raise PySparkValueError(message, "CANNOT_CONVERT_COLUMN_INTO_BOOL")

    def __iter__(self) -> NoReturn:
        raise PySparkTypeError("A column cannot be looped over.", "NOT_ITERABLE")

    def __repr__(self) -> str:
        return f"Column<'{to_sql(self._node).replace('`', '')}'>"


class Case(Column):
    """What `when` gives."""

    def __init__(self, branches: Node | str) -> None:
        super().__init__(branches if isinstance(branches, Node) else f"CASE{branches} END")


def require_column(value: Any, function: str) -> Column:
    if not isinstance(value, Column):
        message = f"{function} takes a column here, not a {type(value).__name__}. Write col(…), expr(…) or lit(…)."
        raise PySparkTypeError(message, "NOT_COLUMN")
    return value


def _type_text(kind: DataType | str) -> str:
    if not isinstance(kind, DataType | str):
        raise PySparkTypeError('A cast takes a type, such as IntegerType() or "int".', "NOT_DATATYPE_OR_STR")
    return kind if isinstance(kind, str) else kind._sql()

"""Which rows a window function sees beside its own."""

import dataclasses
import sys
from typing import Any, ClassVar

from ._expressions import Node
from .column import as_column, listed

#: Spark takes any offset this far out for no limit.
_FAR = min(sys.maxsize, 2**63 - 1)


def _nodes(cols: tuple[Any, ...]) -> tuple[Node, ...]:
    return tuple(as_column(each)._node for each in listed(cols))


@dataclasses.dataclass(frozen=True)
class WindowSpec:
    _partition_keys: tuple[Node, ...] = ()
    _order_keys: tuple[Node, ...] = ()
    _frame: dict[str, Any] | None = None

    def partitionBy(self, *cols: Any) -> "WindowSpec":
        return dataclasses.replace(self, _partition_keys=_nodes(cols))

    def orderBy(self, *cols: Any) -> "WindowSpec":
        return dataclasses.replace(self, _order_keys=_nodes(cols))

    def rowsBetween(self, start: int, end: int) -> "WindowSpec":
        return self._between(start, end, counts_rows=True)

    def rangeBetween(self, start: int, end: int) -> "WindowSpec":
        return self._between(start, end, counts_rows=False)

    def _between(self, start: int, end: int, *, counts_rows: bool) -> "WindowSpec":
        frame = {
            "counts_rows": counts_rows,
            "start": None if start <= -_FAR else start,
            "end": None if end >= _FAR else end,
        }
        return dataclasses.replace(self, _frame=frame)

    def _over(self, function: Node) -> Node:
        counts = {"partition_keys": len(self._partition_keys), "order_keys": len(self._order_keys)}
        return Node("over", counts | {"frame": self._frame}, [function, *self._partition_keys, *self._order_keys])


class Window:
    unboundedPreceding: ClassVar[int] = -(2**63)
    unboundedFollowing: ClassVar[int] = 2**63 - 1
    currentRow: ClassVar[int] = 0

    partitionBy = WindowSpec().partitionBy
    orderBy = WindowSpec().orderBy
    rowsBetween = WindowSpec().rowsBetween
    rangeBetween = WindowSpec().rangeBetween
    _over = WindowSpec()._over

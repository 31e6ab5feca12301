"""What a `Column` holds: a tree of plain data. `src/sql/frame/column.rs` is the other end."""

from collections.abc import Callable, Iterable
from typing import Any

from _deltalab import sql

from ..errors import PySparkValueError

MAX_DEPTH = 250
MAX_PARTS = 100_000
#: These take any number of operands, so a long chain of one is not a deep tree.
_CHAINS = ("and", "or")
_INFIX = ("+", "-", "*", "/", "%", "=", "<", "<=", ">", ">=", "<=>", "&", "|", "^", *_CHAINS)


class Node:
    """`kind` is one of the engine's terms, or `columns` for several columns that stand where one may."""

    __slots__ = ("depth", "kind", "operands", "parts", "value")

    def __init__(self, kind: str, value: Any, operands: Iterable["Node"] = ()) -> None:
        self.kind, self.value, self.operands = kind, value, tuple(operands)
        self.depth: int = max((operand.depth + 1 for operand in self.operands), default=0)
        self.parts: int = 1 + sum(operand.parts for operand in self.operands)
        if self.depth > MAX_DEPTH or self.parts > MAX_PARTS:
            message = (
                f"In the lab, a Column may have {MAX_DEPTH} operations on top of one another, and {MAX_PARTS} in all. "
                "Give part of it a name with withColumn, and go on from that."
            )
            raise PySparkValueError(message, "LAB_LIMIT_EXCEEDED")

    def is_call(self, name: str) -> bool:
        return self.kind == "call" and self.value["name"] == name

    def without(self, *kinds: str) -> "Node":
        return self.operands[0].without(*kinds) if self.kind in kinds else self

    def terms(self) -> list[dict[str, Any]]:
        """In postfix order."""
        terms, waiting = [], [self]
        while waiting:
            node = waiting.pop()
            if node.kind == "columns":
                raise PySparkValueError(
                    "All of a DataFrame's columns cannot stand here.", "INVALID_USAGE_OF_STAR_OR_REGEX"
                )
            terms.append({node.kind: node.value})
            waiting.extend(node.operands)
        return terms[::-1]


def spread(nodes: Iterable[Node]) -> list[Node]:
    return [each for node in nodes for each in (node.operands if node.kind == "columns" else [node])]


def call(name: str, operands: Iterable[Node], *, is_distinct: bool = False, ignores_nulls: bool = False) -> Node:
    listed = spread(operands)
    if name in _CHAINS and listed[0].is_call(name):
        listed[:1] = listed[0].operands
    details = {"name": name, "count": len(listed), "is_distinct": is_distinct, "ignores_nulls": ignores_nulls}
    return Node("call", details, listed)


def to_sql(node: Node, qualify: Callable[[dict[str, Any]], str | None] = lambda reference: None) -> str:
    """For Delta's own commands, whose conditions go into the history. `qualify` names the table of a `df.a`."""
    value, operands = node.value, [to_sql(operand, qualify) for operand in node.operands]
    match node.kind:
        case "name":
            return ".".join(map(sql.name, value))
        case "star":
            return ".".join([*map(sql.name, value), "*"])
        case "reference":
            return ".".join(sql.name(part) for part in (qualify(value), value["name"]) if part is not None)
        case "text":
            return sql.string(value)
        case "constant":
            return str(value)
        case "sql":
            # The line break ends any comment that the text closes with.
            return f"({value}\n)" if "--" in value else f"({value})"
        case "alias":
            names = ", ".join(map(sql.name, value))
            return f"{operands[0]} AS {names}" if len(value) == 1 else f"{operands[0]} AS ({names})"
        case "order":
            direction, nulls = "ASC" if value["ascends"] else "DESC", "FIRST" if value["nulls_first"] else "LAST"
            return f"{operands[0]} {direction} NULLS {nulls}"
        case "lambda":
            return f"({', '.join(value)}) -> {operands[0]}"
        case "over":
            keys = operands[1 : 1 + value["partition_keys"]], operands[1 + value["partition_keys"] :]
            clauses = [
                f"{word} BY {', '.join(it)}" for word, it in zip(["PARTITION", "ORDER"], keys, strict=True) if it
            ]
            return f"{operands[0]} OVER ({' '.join(clauses)})"
        case "call":
            return _call_sql(node, operands)
    return ", ".join(operands)


def _call_sql(node: Node, operands: list[str]) -> str:
    name = node.value["name"]
    if name in _INFIX:
        if node.operands[0].is_call(name) and name in "+-*/":
            operands[0] = operands[0][1:-1]
        return "(" + f" {name.upper()} ".join(operands) + ")"
    match name:
        case "not":
            return f"(NOT {operands[0]})"
        case "in":
            return f"({operands[0]} IN ({', '.join(operands[1:])}))"
        case "cast" | "try_cast":
            return f"{name.upper()}({operands[0]} AS {node.operands[1].value})"
        case "[]":
            return f"{operands[0]}[{operands[1]}]"
        case "case when":
            pairs = (f"WHEN {test} THEN {result}" for test, result in zip(operands[::2], operands[1::2], strict=False))
            return f"CASE {' '.join(pairs)}{f' ELSE {operands[-1]}' * (len(operands) % 2)} END"
    spelled = sql.name(name) if " " in name else name
    return f"{spelled}({'DISTINCT ' * node.value['is_distinct']}{', '.join(operands)})"

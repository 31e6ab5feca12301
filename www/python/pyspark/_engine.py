"""Requests to `src/lab/python/spark`, and PySpark's exception for each of the engine's errors."""

import importlib
from dataclasses import dataclass
from typing import Any

from _deltalab import mirror
from _deltalab.engine import EngineError
from _deltalab.lacks import UnsupportedInLab

from . import errors

#: By how the error's class begins. Any other is an `AnalysisException`.
_EXCEPTIONS: dict[tuple[str, ...], type[errors.PySparkException]] = {
    ("PARSE_", "UNSUPPORTED_DATATYPE"): errors.ParseException,
    ("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS",): errors.TempTableAlreadyExistsException,
    ("DELTA_VACUUM_", "LAB_VACUUM_", "INVALID_CONF_VALUE", "LAB_RESTORE_"): errors.IllegalArgumentException,
    ("DELTA_ILLEGAL_OPTION", "DELTA_INVALID_IDEMPOTENT", "LAB_INVALID_PARTITION"): errors.IllegalArgumentException,
    ("LAB_STREAM_NAME_IN_USE",): errors.IllegalArgumentException,
    ("CAST_INVALID_INPUT",): errors.NumberFormatException,
    ("DIVIDE_BY_ZERO", "ARITHMETIC_OVERFLOW", "CAST_OVERFLOW", "NUMERIC_VALUE_"): errors.ArithmeticException,
    ("INVALID_ARRAY_INDEX",): errors.ArrayIndexOutOfBoundsException,
    ("CANNOT_PARSE_TIMESTAMP",): errors.DateTimeException,
    ("DELTA_IDENTITY_COLUMNS_UNSUPPORTED", "DELTA_CANNOT_MODIFY_APPEND"): errors.UnsupportedOperationException,
    ("FAILED_READ_FILE", "DELTA_VIOLATE_", "DELTA_NOT_NULL_", "USER_RAISED"): errors.SparkRuntimeException,
    ("LAB_INVALID_ARGUMENT",): errors.PySparkTypeError,
}
#: `delta.exceptions` has a class of each of these names.
_CONFLICTS = {
    "DELTA_CONCURRENT_APPEND": "ConcurrentAppendException",
    "DELTA_CONCURRENT_DELETE_DELETE": "ConcurrentDeleteDeleteException",
    "DELTA_CONCURRENT_DELETE_READ": "ConcurrentDeleteReadException",
    "DELTA_CONCURRENT_TRANSACTION": "ConcurrentTransactionException",
    "DELTA_CONCURRENT_WRITE": "ConcurrentWriteException",
    "DELTA_METADATA_CHANGED": "MetadataChangedException",
    "DELTA_PROTOCOL_CHANGED": "ProtocolChangedException",
}

#: The ids of DataFrames that are no longer held. The engine is told with the next request.
released: list[int] = []


@dataclass(frozen=True)
class Reply:
    value: Any
    content: bytes
    #: Whether the page has drawn the rows as a table.
    is_drawn: bool


def exchange(call: str, arguments: dict[str, Any], content: bytes = b"", *, is_quiet: bool = False) -> Reply:
    if _answering:
        raise errors.PySparkRuntimeError(
            "A UDF runs far from the session, so it cannot use Spark.", "CONTEXT_ONLY_VALID_ON_DRIVER"
        )
    is_repeat = False
    try:
        while True:
            gone = [released.pop() for _ in range(len(released))]
            request = {"request": {call: arguments}, "is_quiet": is_quiet, "is_repeat": is_repeat, "released": gone}
            reply, rows = mirror.call({"spark": request}, content)
            if "waits" not in reply:
                mirror.serve_streams()
                return Reply(reply["value"], rows, reply["is_drawn"])
            answer_calls()
            is_repeat = True
    except EngineError as error:
        raise exception(str(error), error.condition) from None


def request(call: str, **arguments: Any) -> Any:
    return exchange(call, arguments).value


def ask(call: str, **arguments: Any) -> Any:
    """A request that the learner did not make, and that `lab.runs` does not list."""
    return exchange(call, arguments, is_quiet=True).value


def exception(message: str, condition: str) -> Exception:
    if condition == "LAB_UNSUPPORTED":
        return UnsupportedInLab(message)
    matches = (it for starts, it in _EXCEPTIONS.items() if condition.startswith(starts))
    kind = next(matches, errors.AnalysisException)
    if conflict := _CONFLICTS.get(condition.partition(".")[0]):
        kind = getattr(importlib.import_module("delta.exceptions"), conflict)
    return kind(message, condition)


_answering: list[bool] = []


def answer_calls() -> None:
    """Runs the UDFs that the engine is waiting for."""
    _answering.append(True)
    try:
        importlib.import_module("pyspark.sql.udf").answer_waiting()
    finally:
        _answering.clear()


def spell_option(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)

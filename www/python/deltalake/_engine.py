"""Requests to `src/lab/python/deltalake`, and the package's exception for each of the engine's errors."""

from dataclasses import dataclass
from typing import Any

from _deltalab import mirror
from _deltalab.engine import EngineError
from _deltalab.lacks import UnsupportedInLab

from .exceptions import CommitFailedError, DeltaError, DeltaProtocolError, SchemaMismatchError, TableNotFoundError

#: By how the error's class begins.
_EXCEPTIONS: dict[tuple[str, ...], type[Exception]] = {
    ("DELTA_MISSING_DELTA_TABLE", "LAB_VERSION_CLEANED_UP"): TableNotFoundError,
    ("DELTA_CONCURRENT", "DELTA_METADATA_CHANGED", "DELTA_PROTOCOL_CHANGED"): CommitFailedError,
    ("DELTA_CANNOT_MODIFY_APPEND_ONLY",): CommitFailedError,
    ("LAB_SCHEMA_MISMATCH",): SchemaMismatchError,
    ("DELTA_UNSUPPORTED_FEATURES", "DELTA_INVALID_PROTOCOL"): DeltaProtocolError,
    ("LAB_UNSUPPORTED",): UnsupportedInLab,
    ("LAB_INVALID_ARGUMENT",): TypeError,
}


@dataclass
class Reply:
    result: Any
    #: The version that the table is at afterwards.
    version: int
    content: bytes


def request(
    call: dict[str, Any],
    path: str = "/",
    version: int | None = None,
    *,
    commit: dict[str, Any] | None = None,
    content: bytes = b"",
    unreadable: type[Exception] = DeltaError,
) -> Reply:
    """`unreadable` is what a failure while reading rows raises, which depends on who was reading them."""
    try:
        value, content = mirror.call(
            {"deltalake": {"path": path, "version": version, "commit": commit or {}, "call": call}}, content
        )
    except EngineError as error:
        exceptions = _EXCEPTIONS | {("FAILED_READ_FILE", "DIVIDE_BY_ZERO"): unreadable}
        exception = next((it for starts, it in exceptions.items() if error.condition.startswith(starts)), DeltaError)
        raise exception(str(error)) from None
    mirror.serve_streams()
    return Reply(value["result"], value["version"], content)

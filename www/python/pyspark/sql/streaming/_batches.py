"""Takes the batches of the streams that call Python. The engine takes all others by itself."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

from _deltalab import engine
from _deltalab.lacks import UnsupportedInLab

from ..._engine import exchange
from ..dataframe import DataFrame

Function = Callable[[DataFrame, int], object]

#: As the engine has for its own.
_MAX_BATCHES = 5000
_busy: list[bool] = []


def call(request: str, /, **arguments: Any) -> Any:
    return exchange("stream", {request: arguments}).value


def remembered(kind: str) -> dict[str, Any]:
    """By the id of a run. It lies among the learner's variables, and so goes when they do."""
    kept: dict[str, Any] = vars(sys.modules["__main__"]).setdefault(f"_stream_{kind}", {})
    return kept


@contextlib.contextmanager
def held_back() -> Iterator[None]:
    _busy.append(True)
    try:
        yield
    finally:
        _busy.pop()


def take_due() -> None:
    """A function takes lab time, so this keeps to the batches that are due as it begins."""
    if _busy:
        return
    with held_back():
        until, taken = engine.link.now, 0
        while run_id := call("due", until=until):
            taken += 1
            if taken > _MAX_BATCHES:
                _fail(run_id, "LAB_LIMIT_EXCEEDED", f"Streams take at most {_MAX_BATCHES} batches at a time.")
            else:
                _take(run_id)


def _take(run_id: str) -> None:
    condition = "PYTHON_EXCEPTION"
    try:
        if batch := call("take", run_id=run_id):
            condition = "FOREACH_BATCH_USER_FUNCTION_ERROR"
            remembered("functions")[run_id](DataFrame._of(batch[1]), batch[0])
            call("finish", run_id=run_id, error=None)
    except UnsupportedInLab as error:
        _fail(run_id, "LAB_UNSUPPORTED", str(error))
    except BaseException as error:
        remembered("causes")[run_id] = error
        _fail(run_id, condition, f"Its Python raised {type(error).__name__}: {error}")
        if not isinstance(error, Exception):
            raise


def _fail(run_id: str, condition: str, message: str) -> None:
    advice = "At the next start the batch is run again under its number, so what it wrote may be written twice."
    error = {"class": condition, "message": message, "help": advice if condition.startswith("FOREACH") else None}
    call("finish", run_id=run_id, error=error)

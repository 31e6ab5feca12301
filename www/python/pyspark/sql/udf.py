"""Python UDFs. The engine asks for a batch of rows at a time, and each row is then one call."""

import functools
import importlib
import inspect
import json
import sys
import traceback
import zlib
from collections.abc import Callable
from typing import Any, Self

from _deltalab import arrow, engine
from _deltalab.lacks import Partial, lacks

from .._engine import ask, exception
from ..errors import PySparkTypeError, PythonException
from . import _arrays, _pandas, _values, types
from .column import Column, as_column, call
from .types import DataType, StringType

__all__ = ["UDFRegistration", "UserDefinedFunction", "pandas_udf", "udf"]


def _defined() -> dict[str, "UserDefinedFunction"]:
    """They are kept among the learner's variables, and so go when those do."""
    found: dict[str, UserDefinedFunction] = vars(sys.modules["__main__"]).setdefault("__udfs__", {})
    return found


class UserDefinedFunction:
    def __init__(
        self,
        func: Callable[..., Any],
        returnType: DataType | str = "string",
        name: str | None = None,
        *,
        by_batch: bool = False,
    ) -> None:
        if not callable(func):
            raise PySparkTypeError(f"A UDF is made from a function, not from a {type(func).__name__}.", "NOT_CALLABLE")
        if not isinstance(returnType, DataType | str):
            raise PySparkTypeError('A return type is such as IntegerType() or "int".', "NOT_DATATYPE_OR_STR")
        functools.update_wrapper(self, func, updated=())
        self.func, self.deterministic, self._by_batch = func, True, by_batch
        self.returnType: DataType = types.parse(returnType) if isinstance(returnType, str) else returnType
        self._name = name or getattr(func, "__name__", type(func).__name__)
        # A saved view outlives the function. The checksum keeps it from calling another that has since got its number.
        code = getattr(func, "__code__", None)
        facts = code and (code.co_code, code.co_names, [it for it in code.co_consts if not inspect.iscode(it)])
        self._key = f"{len(_defined())} {self._name} {zlib.crc32(repr((facts, self.returnType)).encode())}"
        _defined()[self._key] = self

    def _described(self) -> dict[str, Any]:
        return {
            "key": self._key,
            "name": self._name,
            "returns": self.returnType._sql(),
            "is_deterministic": self.deterministic,
        }

    def asNondeterministic(self) -> Self:
        self.deterministic = False
        return self

    def __call__(self, *cols: Column | str, **named: Column | str) -> Column:
        if named:
            raise lacks("keyword arguments to a UDF")
        return call("python function", json.dumps(self._described()), *map(as_column, cols))

    def _apply(self, columns: list[list[Any]], count: int) -> list[Any]:
        try:
            if self._by_batch:
                results = _pandas.values(
                    self.func(*map(importlib.import_module("pandas").Series, columns)), self.returnType
                )
            else:
                results = list(map(self.func, *columns)) if columns else [self.func() for _ in range(count)]
        except Exception as error:
            cause = "".join(traceback.format_exception_only(error)).strip()
            raise PythonException(f"The UDF {self._name} raised {cause}") from error
        if len(results) != count:
            raise PythonException(f"The UDF {self._name} gave {len(results)} values for {count} rows.")
        return results


def answer_waiting() -> None:
    batches, content = engine.send({"calls": {}})
    start, answers = 0, []
    for batch in batches:
        function = _defined().get(batch["key"])
        if function is None:
            message = f"Python no longer has the UDF {batch['key'].split()[1]}. Run the cell that defines it again."
            raise exception(message, "LAB_UDF_UNAVAILABLE")
        encoded, start = content[start : start + batch["length"]], start + batch["length"]
        columns = _values.read_columns(encoded, list(map(types.from_log, batch["types"])))
        results = function._apply(columns, batch["count"])
        answers.append(arrow.encode(_arrays.table([_arrays.of_results(results, function.returnType, function._name)])))
    engine.send({"answers": {"lengths": list(map(len, answers))}}, b"".join(answers))


def udf(f: Any = None, returnType: DataType | str = "string", *, useArrow: bool | None = None) -> Any:
    """A call, or a decorator with or without the return type."""
    if useArrow:
        raise lacks("the argument `useArrow` of udf")
    if f is None or isinstance(f, DataType | str):
        return lambda function: UserDefinedFunction(function, returnType if f is None else f)
    return UserDefinedFunction(f, returnType)


def pandas_udf(f: Any = None, returnType: DataType | str | None = None, functionType: object = None) -> Any:
    """Only the kind that takes a Series for each argument, and gives one."""

    def define(function: Callable[..., Any], kind: Any) -> UserDefinedFunction:
        hints = map(str, inspect.get_annotations(function).values())
        if functionType is not None or any("Series" not in hint or "Iterator" in hint for hint in hints):
            raise lacks("any pandas_udf but one from Series to Series")
        return UserDefinedFunction(function, kind, by_batch=True)

    if f is None or isinstance(f, DataType | str):
        return lambda function: define(function, returnType if f is None else f)
    return define(f, returnType)


class UDFRegistration(Partial):
    def register(
        self, name: str, f: Callable[..., Any], returnType: DataType | str | None = None
    ) -> UserDefinedFunction:
        """SQL can then call it, also in a cell of its own."""
        if not isinstance(f, UserDefinedFunction):
            function = UserDefinedFunction(f, StringType() if returnType is None else returnType, name)
        elif returnType is None:
            function = UserDefinedFunction(f.func, f.returnType, name, by_batch=f._by_batch)
            function.deterministic = f.deterministic
        else:
            raise PySparkTypeError("This UDF has its return type already.", "CANNOT_SPECIFY_RETURN_TYPE_FOR_UDF")
        ask("register", **function._described())
        return function

"""What PySpark raises."""

import re


class PySparkException(Exception):
    def __init__(self, message: str, condition: str | None = None) -> None:
        super().__init__(f"[{condition}] {message}" if condition else message)
        self._condition = condition

    def getCondition(self) -> str | None:
        """The error's class, such as `DELTA_PATH_EXISTS`."""
        return self._condition

    getErrorClass = getCondition

    def getMessage(self) -> str:
        return str(self)


class AnalysisException(PySparkException):
    """The statement names something that is not there, or asks for something that Delta refuses."""


class ParseException(AnalysisException):
    """The SQL cannot be read."""


class TempTableAlreadyExistsException(AnalysisException):
    """A temporary view has that name already."""


class IllegalArgumentException(PySparkException):
    """A value is not allowed where it was given."""


class NumberFormatException(IllegalArgumentException):
    """Text does not spell a number."""


class ArithmeticException(PySparkException):
    """A division by zero, or an overflow."""


class ArrayIndexOutOfBoundsException(PySparkException):
    """An array has no element at that place."""


class DateTimeException(PySparkException):
    """Text does not spell a date or a time."""


class UnsupportedOperationException(PySparkException):
    """Spark or Delta itself does not do this."""


class SparkRuntimeException(PySparkException):
    """Something failed while rows were read or written."""


class StreamingQueryException(PySparkException):
    """A stream has failed. Its message has the class of the cause."""


class PythonException(PySparkException):
    """A Python UDF raised."""


class PySparkTypeError(PySparkException, TypeError):
    """An argument is of the wrong type."""


class PySparkValueError(PySparkException, ValueError):
    """An argument has a wrong value."""


class PySparkAttributeError(PySparkException, AttributeError):
    """A DataFrame or a Row has no such column."""


class PySparkKeyError(PySparkException, KeyError):
    """A schema has no such field."""


class PySparkIndexError(PySparkException, IndexError):
    """There is no column at that place."""


class PySparkRuntimeError(PySparkException, RuntimeError):
    """A call is not allowed now."""


class PySparkAssertionError(PySparkException, AssertionError):
    """What was asserted does not hold."""


__all__ = [name for name in dir() if re.search("(Exception|Error)$", name)]

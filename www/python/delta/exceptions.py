"""What a write raises when another has committed first. As in Delta, none of the others is a kind of the first."""

from pyspark.errors import PySparkException


class DeltaConcurrentModificationException(PySparkException):
    """Two writers got in each other's way."""


class ConcurrentWriteException(PySparkException):
    """Another writer committed while one that allows nothing in between was running."""


class MetadataChangedException(PySparkException):
    """The table's schema or properties changed since this writer read them."""


class ProtocolChangedException(PySparkException):
    """The table's protocol changed since this writer read it."""


class ConcurrentAppendException(PySparkException):
    """Another writer added files where this one read."""


class ConcurrentDeleteReadException(PySparkException):
    """Another writer removed a file that this one read."""


class ConcurrentDeleteDeleteException(PySparkException):
    """Another writer removed a file that this one removes."""


class ConcurrentTransactionException(PySparkException):
    """Another writer committed under the same txnAppId."""


__all__ = [name for name in dir() if name.endswith("Exception") and name != "PySparkException"]

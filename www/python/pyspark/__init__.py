"""The PySpark that Delta's courses use. The lab's engine runs it, under the lab's rulebook."""

from typing import NoReturn

from _deltalab.lacks import missing_in_module

from . import dbutils, errors, sql
from .conf import SparkConf
from .context import SparkContext
from .rdd import RDD
from .sql import Row
from .storagelevel import StorageLevel

#: The release whose behaviour this follows.
__version__ = "4.0.1"

__all__ = ["RDD", "Row", "SparkConf", "SparkContext", "StorageLevel", "dbutils", "errors", "sql"]


def __getattr__(name: str) -> NoReturn:
    missing_in_module(globals(), name)

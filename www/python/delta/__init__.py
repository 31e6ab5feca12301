"""Delta Lake's own Python API for Spark, as SQL under the lab's rulebook."""

from typing import NoReturn

from _deltalab.lacks import missing_in_module, refuse_given
from pyspark.sql.session import Builder

from . import exceptions
from .tables import DeltaTable

__all__ = ["DeltaTable", "configure_spark_with_delta_pip", "exceptions"]


def configure_spark_with_delta_pip(spark_session_builder: Builder, extra_packages: list[str] | None = None) -> Builder:
    """On a real Spark this fetches Delta. The lab has it already."""
    refuse_given("configure_spark_with_delta_pip", extra_packages=extra_packages or None)
    return spark_session_builder


def __getattr__(name: str) -> NoReturn:
    missing_in_module(globals(), name)

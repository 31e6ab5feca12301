"""The same exceptions as in `pyspark.errors`."""

from .. import *

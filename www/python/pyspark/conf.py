"""Settings, gathered before there is a session."""

from collections.abc import Iterable
from typing import Any, Self

from _deltalab.lacks import Partial


class SparkConf(Partial):
    def __init__(self) -> None:
        self._settings: dict[str, Any] = {}

    def set(self, key: str, value: Any) -> Self:
        self._settings[key] = value
        return self

    def setAll(self, pairs: Iterable[tuple[str, Any]]) -> Self:
        self._settings |= pairs
        return self

    def setAppName(self, value: str) -> Self:
        return self.set("spark.app.name", value)

    def setMaster(self, value: str) -> Self:
        return self.set("spark.master", value)

    def get(self, key: str, defaultValue: Any = None) -> Any:
        return self._settings.get(key, defaultValue)

    def getAll(self) -> list[tuple[str, Any]]:
        return list(self._settings.items())

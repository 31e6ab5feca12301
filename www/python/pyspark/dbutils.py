"""What a Databricks notebook has without an import: `dbutils.fs` and `display`."""

import os
import pathlib
import shutil
from typing import Any, NamedTuple

from _deltalab.lacks import Partial
from _deltalab.paths import lab_path

from .sql import DataFrame, SparkSession, _pandas


class FileInfo(NamedTuple):
    path: str
    name: str
    size: int
    modificationTime: int

    def isDir(self) -> bool:
        return self.name.endswith("/")

    def isFile(self) -> bool:
        return not self.isDir()


class FileSystem(Partial):
    def ls(self, dir: str) -> list[FileInfo]:
        place = pathlib.Path(lab_path(dir))

        def describe(path: pathlib.Path) -> FileInfo:
            if path.is_dir():
                return FileInfo(f"dbfs:{path}/", f"{path.name}/", 0, 0)
            return FileInfo(f"dbfs:{path}", path.name, path.stat().st_size, round(path.stat().st_mtime * 1000))

        return [describe(path) for path in ([place] if place.is_file() else sorted(place.iterdir()))]

    def head(self, file: str, max_bytes: int = 65536) -> str:
        return pathlib.Path(lab_path(file)).read_bytes()[:max_bytes].decode(errors="replace")

    def put(self, file: str, contents: str, overwrite: bool = False) -> bool:
        with open(self._with_parent(file), "wb" if overwrite else "xb") as opened:
            print(f"Wrote {opened.write(contents.encode())} bytes.")
        return True

    def mkdirs(self, dir: str) -> bool:
        os.makedirs(lab_path(dir), exist_ok=True)
        return True

    def cp(self, source: str, dest: str, recurse: bool = False) -> bool:
        """A copy is a new file, with a new time."""
        if recurse and os.path.isdir(lab_path(source)):
            shutil.copytree(lab_path(source), lab_path(dest), copy_function=shutil.copyfile, dirs_exist_ok=True)
        else:
            shutil.copy(lab_path(source), self._with_parent(dest))
        return True

    def mv(self, source: str, dest: str, recurse: bool = False) -> bool:
        return self.cp(source, dest, recurse) and self.rm(source, recurse)

    def rm(self, dir: str, recurse: bool = False) -> bool:
        """Says whether there was anything to remove."""
        place = lab_path(dir)
        if not os.path.exists(place):
            return False
        if not os.path.isdir(place):
            os.remove(place)
        elif recurse:
            shutil.rmtree(place)
        else:
            os.rmdir(place)
        return True

    @staticmethod
    def _with_parent(file: str) -> str:
        os.makedirs(os.path.dirname(lab_path(file)), exist_ok=True)
        return lab_path(file)


class DBUtils(Partial):
    def __init__(self, spark: SparkSession | None = None) -> None:
        self.fs = FileSystem()


def display(value: Any) -> None:
    """Shows a DataFrame, or a list of rows, as a table. Anything else is printed."""
    is_rows = isinstance(value, list) and all(isinstance(row, tuple | dict) for row in value)
    if (is_rows or _pandas.is_frame(value)) and len(value):
        value = SparkSession().createDataFrame(value)
    if isinstance(value, DataFrame):
        value.display()
    else:
        print(value)

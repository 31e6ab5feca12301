"""A real folder that mirrors the lab's storage, so that any library can read and write it.

Before a request, what Python changed there goes to the engine. After it, what the engine changed comes back.
"""

import contextlib
import importlib
import posixpath
import weakref
from collections.abc import Iterator

# Bound before `paths` replaces them, so these see the real disk.
from os import F_OK, access, mkdir, remove, rmdir, scandir, stat, utime
from typing import IO, Any

from . import engine


class Mirror:
    def __init__(self) -> None:
        self.root = ""
        #: Each file's size and time when it last matched storage.
        self._known: dict[str, tuple[int, int]] = {}
        #: Files and folders that may differ from that.
        self._touched: set[str] = set()
        self._writers: list[tuple[weakref.ref[IO[Any]], str]] = []
        #: Times that were set on purpose. Any other time on a file is the machine's, and stands for "just now".
        self.lab_times: set[int] = set()

    def touch(self, path: str) -> None:
        self._touched.add(path)

    def watch(self, file: IO[Any], path: str) -> None:
        """A file that is open for writing can change at any moment."""
        self._writers.append((weakref.ref(file), path))

    def signature(self, path: str) -> tuple[int, int]:
        facts = stat(self.root + path)
        return facts.st_size, round(facts.st_mtime * 1000)

    def push(self) -> None:
        touched, self._touched = self._touched | {path for _, path in self._writers}, set()
        self._writers = [(ref, path) for ref, path in self._writers if (file := ref()) and not file.closed]
        found = {file for path in touched for file in self._files_at(path)}
        expected = {file for path in touched for file in self._known_at(path)}
        changes: list[dict[str, Any]] = [{"path": path} for path in sorted(expected - found)]
        contents = []
        for path in sorted(found):
            size, modified = self.signature(path)
            if self._known.get(path) != (size, modified):
                with open(self.root + path, "rb") as file:
                    contents.append(file.read())
                kept_time = modified if modified in self.lab_times else None
                changes.append({"path": path, "size": len(contents[-1]), "modified": kept_time})
        try:
            if changes:
                engine.send({"store_files": {"changes": changes}}, b"".join(contents))
        except engine.EngineError as error:
            raise OSError(str(error)) from None
        finally:
            self.pull()

    def pull(self) -> None:
        if not engine.link.files_changed:
            return
        changes, contents = engine.send({"files_changed": {}})
        for path in (change["path"] for change in changes if change["size"] is None):
            self._known.pop(path, None)
            # A file that Python removed leaves its folder, as on a disk. One that the engine removed does not.
            with contextlib.suppress(OSError):
                remove(self.root + path)
                while (path := posixpath.dirname(path)) != "/":
                    rmdir(self.root + path)
        start = 0
        for change in (change for change in changes if change["size"] is not None):
            self._write(change["path"], contents[start : start + change["size"]], change["modified"])
            start += change["size"]

    def make_folder(self, path: str) -> None:
        try:
            mkdir(self.root + path)
        except FileNotFoundError:
            self.make_folder(posixpath.dirname(path))
            mkdir(self.root + path)
        except FileExistsError:
            pass

    def drop_empty_folders(self, folder: str = "") -> None:
        for entry in list(scandir(self.root + folder)):
            if entry.is_dir():
                self.drop_empty_folders(f"{folder}/{entry.name}")
                with contextlib.suppress(OSError):
                    rmdir(entry.path)

    def _write(self, path: str, content: bytes, modified: int) -> None:
        try:
            self.make_folder(posixpath.dirname(path))
            with open(self.root + path, "wb") as file:
                file.write(content)
            utime(self.root + path, (modified / 1000, modified / 1000))
        except (OSError, ValueError):
            engine.note(f"Python's own file functions cannot see {path}, because a disk would not take that name.")
            return
        self.lab_times.add(modified)
        self._known[path] = self.signature(path)

    def _files_at(self, path: str) -> Iterator[str]:
        try:
            names = [entry.name for entry in scandir(self.root + path)]
        except NotADirectoryError:
            if access(self.root + path, F_OK):
                yield path
        except (OSError, ValueError):
            return
        else:
            for name in names:
                yield from self._files_at(posixpath.join(path, name))

    def _known_at(self, path: str) -> list[str]:
        folder = posixpath.join(path, "")
        return [path] if path in self._known else [file for file in self._known if file.startswith(folder)]


mirror = Mirror()


def call(request: dict[str, Any], content: bytes = b"") -> tuple[Any, bytes]:
    """Sends a request that may read or change storage."""
    mirror.push()
    reply = engine.send(request, content)
    mirror.pull()
    return reply


def serve_streams() -> None:
    """Call it after whatever may have given a stream new rows, or moved the clock."""
    if engine.link.streams_wait:
        importlib.import_module("pyspark.sql.streaming._batches").take_due()

"""Writes files whole or not at all."""

import filecmp
import gzip
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from evver.errors import EvverError


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose bytes appear at `path` only when the block ends without an error."""
    if path.is_dir():
        raise EvverError(f"can't write {path}: it is a folder")
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/null, must not be replaced.
        with path.open("wb") as device:
            yield device
        return
    target = path.resolve()
    partial = target.with_name(f".evver-{uuid.uuid4().hex}.partial")
    try:
        stream = partial.open("xb")
    except OSError as error:
        raise EvverError(f"can't write {path}: {error.strerror}") from error
    try:
        with stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def user_output(path: Path) -> Iterator[IO[bytes]]:
    """`whole_file`, where `-` is standard output and a `.gz` name is compressed."""
    if str(path) == "-":
        yield sys.stdout.buffer
        return
    with whole_file(path) as stream:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", fileobj=stream, mtime=0) as packed:
                yield cast("IO[bytes]", packed)
        else:
            yield stream


def same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


@contextmanager
def whole_folder(path: Path, may_equal: bool = False) -> Iterator[Path]:
    """A folder that appears at `path` only when the block ends without an error.

    With `may_equal`, `path` may hold the very same files already, as after a repeated command.
    """
    taken = path.exists() and (not path.is_dir() or any(path.iterdir()))
    refusal = EvverError(f"{path} exists already; name a new or empty folder")
    if taken and not may_equal:
        raise refusal
    target = path.resolve()
    partial = target.with_name(f".evver-{uuid.uuid4().hex}.partial")
    partial.mkdir(parents=True)
    try:
        yield partial
        if not taken:
            partial.replace(target)
        elif not all(_equal(p, target / p.relative_to(partial)) for p in partial.rglob("*")):
            raise refusal
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _equal(new: Path, old: Path) -> bool:
    return new.is_dir() or (old.is_file() and filecmp.cmp(new, old, shallow=False))

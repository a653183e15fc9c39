"""Uploaded files: stored under a random name, and known by their hash."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import cast

from django.core.files import File
from django.core.files.storage import default_storage, storages

from governance.operations import malware
from governance.operations.disk import Disk
from governance.refusals import Refused

MAX_DOCUMENT_BYTES = 25 * 2**20
MAX_RECORDING_BYTES = 4 * 2**30
#: What people open on their own computers. The rest is parsed or decoded here.
_SCANNED_FOLDERS = ("documents", "controls")


@dataclass(frozen=True)
class StoredFile:
    name: str
    key: str
    sha256: str
    size: int


def store(file: File, folder: str) -> StoredFile:
    """Call this before the action that refers to the file: copying must not hold the lock."""
    sha256 = hashlib.sha256()
    for chunk in file.chunks():
        sha256.update(chunk)
    size = file.size
    key = default_storage.save(f"{folder}/{uuid.uuid4().hex}", file)
    return StoredFile(PurePath(file.name or "file").name[-255:], key, sha256.hexdigest(), size)


def storage() -> Disk:
    """The folder, or the bucket that has the same methods."""
    return cast(Disk, storages["default"])


def on_disk(key: str) -> AbstractContextManager[Path]:
    """A path to a stored file, for decoders that need one. It may be a temporary copy."""
    return storage().on_disk(key)


def storage_of(key: str) -> Disk:
    """Retrained models are folders that the engine opens, so they never go to a bucket."""
    return Disk() if key.startswith("models/") else storage()


def everything() -> Iterator[tuple[Disk, str, int]]:
    """Each stored file's place, key and size."""
    for place in [storage()] if isinstance(storage(), Disk) else [Disk(), storage()]:
        for key, size in place.sizes():
            yield place, key, size


@contextmanager
def storing(files: Iterable[File], folder: str) -> Iterator[list[StoredFile]]:
    """Store uploads for an action, and remove them again if it is refused."""
    for upload in (files := list(files)):
        malware.refuse_program(upload)
        if folder in _SCANNED_FOLDERS:
            malware.refuse_infected(upload)
    stored = [store(file, folder) for file in files]
    try:
        yield stored
    except Refused:
        for file in stored:
            default_storage.delete(file.key)
        raise

"""Writing a file so that a failure at any point, even a kill, leaves the old one whole."""

import contextlib
import errno
import glob
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

_DRAFT_SUFFIX = ".unfinished"
_NAME_IN_DRAFT = 50  # characters: a draft's name must fit wherever the file's does
_ABANDONED_AFTER = 60  # seconds: a younger draft may be another window's, still being written


def require_replaceable(path: Path) -> None:
    """Raise the OSError that writing here is sure to meet, or that swapping files would evade."""
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "It is a folder" if path.is_dir() else "It is not a file")
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "The file is read-only")
    if path.parent.is_dir() and not os.access(path.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "Its folder is read-only")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A draft beside the file, which takes the file's place if the block ends without an error."""
    path = Path(os.path.realpath(path))  # a link stays a link
    require_replaceable(path)
    stem = f".{path.name[:_NAME_IN_DRAFT]}."
    _remove_abandoned_drafts(path.parent, stem)
    draft = path.with_name(f"{stem}{uuid.uuid4().hex[:8]}{_DRAFT_SUFFIX}")
    try:
        with draft.open("xb") as file:
            with contextlib.suppress(OSError):
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _remove_abandoned_drafts(folder: Path, stem: str) -> None:
    with contextlib.suppress(OSError):
        for draft in folder.glob(f"{glob.escape(stem)}{'[0-9a-f]' * 8}{_DRAFT_SUFFIX}"):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER:
                draft.unlink()

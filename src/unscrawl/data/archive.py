"""The files of a data set, in a folder, a zip or a tar alike."""

import os
import tarfile
import zipfile
import zlib
from pathlib import Path

from unscrawl.errors import DatasetError, InputError, LimitError
from unscrawl.inputs.limits import MAX_BYTES

_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, zlib.error)


class Archive:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._zip: zipfile.ZipFile | None = None
        self._tar: tarfile.TarFile | None = None
        self._members: dict[str, tarfile.TarInfo] = {}
        try:
            if path.is_dir():
                names = [
                    Path(folder, name).relative_to(path).as_posix()
                    for folder, _, files in os.walk(path)
                    for name in files
                ]
            elif zipfile.is_zipfile(path):
                self._zip = zipfile.ZipFile(path)
                names = [name for name in self._zip.namelist() if not name.endswith("/")]
            else:
                self._tar = tarfile.open(path)  # noqa: SIM115
                self._members = {member.name: member for member in self._tar if member.isfile()}
                names = list(self._members)
        except FileNotFoundError:
            raise DatasetError(f"{path}: no such file or folder") from None
        except _DAMAGE:
            raise DatasetError(f"{path}: not a folder or a whole zip or tar archive") from None
        # Names with a leading dot include the "._" twin that macOS packs beside each file.
        self.names = [name for name in names if not name.rpartition("/")[2].startswith(".")]
        if not self._tar:  # A compressed tar is quick to read only in its own order.
            self.names.sort()

    def read(self, name: str) -> bytes:
        try:
            if self._tar:
                file = self._tar.extractfile(self._members[name])
                assert file is not None
            else:
                file = self._zip.open(name) if self._zip else (self.path / name).open("rb")
            with file:
                data = file.read(MAX_BYTES + 1)
        except _DAMAGE as error:
            raise InputError(f"cannot be read ({error})") from None
        if len(data) > MAX_BYTES:
            raise LimitError(f"larger than the limit of {MAX_BYTES:,} bytes")
        return data

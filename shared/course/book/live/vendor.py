"""The packages that come from npm: pinned, checked by hash, and cached."""

import base64
import hashlib
import io
import os
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from shared.commands.process import find_program
from shared.errors import Failure, UsageError
from shared.files.disk import write_atomically
from shared.text import both_ends


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    integrity: str  # as `npm view NAME@VERSION dist.integrity` prints it

    def __str__(self) -> str:
        return f"{self.name}@{self.version}"

    def files(self, *names: str) -> dict[str, bytes]:
        found = {}
        with tarfile.open(fileobj=io.BytesIO(self.archive())) as archive:
            for member in archive:
                name = member.name.removeprefix("package/")
                if name in names and (file := archive.extractfile(member)):
                    found[name] = file.read()
        return {name: found[name] for name in names}

    def archive(self) -> bytes:
        path = cache_folder() / f"{self.name}-{self.version}.tgz"
        if path.is_file() and integrity_of(data := path.read_bytes()) == self.integrity:
            return data
        data = self.fetch(path.name)
        if integrity_of(data) != self.integrity:
            raise Failure(
                f"What npm gave for {self} does not have the pinned hash, so it was "
                "not used. Check `npm config get registry`."
            )
        write_atomically(path, data)
        return data

    def fetch(self, file: str) -> bytes:
        if not (npm := find_program("npm")):
            raise UsageError(
                f"The live book needs npm once, to fetch {self}. Install Node.js, "
                "which includes it, or leave out --live for the plain book."
            )
        with tempfile.TemporaryDirectory() as folder:
            argv = [str(npm), "pack", "--ignore-scripts", "--loglevel=error", str(self)]
            done = subprocess.run(argv, cwd=folder, capture_output=True)
            if done.returncode:
                why = both_ends(done.stderr.decode(errors="replace"))
                raise Failure(f"npm could not fetch {self}. Are you online? {why}")
            return Path(folder, file).read_bytes()


PYODIDE = Package(
    "pyodide",
    "314.0.8",
    "sha512-74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHS"
    "VUpHsoarLQ==",
)
ACE = Package(
    "ace-builds",
    "1.45.2",
    "sha512-a0IADaETGBnBW5CIkniUJn7F+NyTuHWKqlv1A8FXaMmFflJsMGnU3TzkiyslInqIZ3odfcVKOdXB"
    "GIKBefzFDA==",
)
# Pyodide's package has no licence file, so the texts come from SPDX's list.
LICENCES = Package(
    "spdx-license-list",
    "6.12.0",
    "sha512-+nUYqm3aZMSHbjsthK+i/HHI2okTElCvqwUd4k8QcSk+FTGgjq+fsdFj2wZOaX6XmR2JdWhf/Nef"
    "lNnvKOjcnQ==",
)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pinocchio")


def integrity_of(data: bytes) -> str:
    return "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()

"""The Python source that goes into the page: the course, and all that it imports."""

import io
import json
import re
import zipfile
from importlib.metadata import Distribution, distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from shared.cli import stages
from shared.course.book.live.guest.serve import EXAMPLES
from shared.course.lab.catalogue import all_labs
from shared.errors import UsageError

NEEDED = ("filelock", "httpx", "pytest", "respx")
# pytest colours only Python and diffs. The other lexers would add over a megabyte.
UNUSED = re.compile(r"pygments/lexers/(?!(__init__|_mapping|python|diff)\.py)")
# Only these patterns, so that nothing else in an author's checkout is published.
STAGE = ("*.py", "labs/*.toml")
CHECKS = ("conftest.py", "harness.py", "test_[1-5]_*.py", "labs/*.py")


def source_tree(standard_library: bytes) -> bytes:
    """Each file's text by its path, as JSON.

    Python compiles a module twice if it is in a zip, and that adds seconds to a start.
    """
    with zipfile.ZipFile(io.BytesIO(standard_library)) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        library = {name: archive.read(name) for name in names}
    folders = {"/library": library, "/packages": packages(), "/course": course()}
    tree: dict[str, str] = {}
    for folder, files in folders.items():
        tree |= {f"{folder}/{name}": data.decode() for name, data in files.items()}
    return json.dumps(tree, sort_keys=True).encode()


def course() -> dict[str, bytes]:
    paths = [path for path in stages.SAMPLE.iterdir() if path.is_file()]
    paths += (stages.ROOT / "shared").rglob("*.py")
    paths.append(stages.ROOT / "shared/course/trace/trace.css")
    for stage in stages.STAGES:
        paths += [path for pattern in STAGE for path in stage.glob(pattern)]
    for lab in all_labs().values():
        paths += [stages.ROOT / source for source in lab.adds.values()]
    tests = stages.bundled("tests")
    files = {
        path.relative_to(stages.ROOT).as_posix(): path.read_bytes()
        for path in paths
        if tests not in path.parents
    }
    for name in EXAMPLES:
        files[f"docs/examples/{name}"] = stages.example(name).encode()
    for pattern in CHECKS:
        for path in tests.glob(pattern):
            files[f"tests/{path.relative_to(tests).as_posix()}"] = path.read_bytes()
    return files


def packages() -> dict[str, bytes]:
    """The author's own installed copies, which are pure Python."""
    files = {}
    for package in distributions():
        if not package.files:
            raise UsageError(
                f"{package.name} has no list of its files, so it cannot be copied into "
                "the book. Install Pinocchio with pip, in a new virtual environment."
            )
        for file in package.files:
            name = file.as_posix()
            is_inside = not name.startswith("..")
            if is_inside and name.endswith((".py", ".pem")) and not UNUSED.match(name):
                files[name] = file.read_binary()
    return files


def distributions() -> list[Distribution]:
    names = list(NEEDED)
    for name in names:  # The list grows as requirements are found.
        for wanted in map(Requirement, distribution(name).requires or []):
            applies = not wanted.marker or wanted.marker.evaluate({"extra": ""})
            if applies and canonicalize_name(wanted.name) not in names:
                names.append(canonicalize_name(wanted.name))
    return [distribution(name) for name in sorted(names)]

"""Finds the stages by name. `shared` never imports one with an import statement."""

import importlib
import linecache
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType

from shared.errors import UsageError

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "shared" / "course" / "sample"
NAMES = ["v1_loop", "v2_tools", "v3_permissions", "v4_compaction", "v5_sessions"]
STAGES = [ROOT / name for name in NAMES]
# The source files that each stage adds. All but agent.py are carried forward as is.
ADDS = [
    ["agent.py"],
    ["tools.py", "results.py", "files.py", "prompt.py"],
    ["permissions.py", "shell.py"],
    ["compaction.py", "view.py", "summary.py"],
    ["session.py"],
]


def find(name: str) -> Path:
    """The folder of `v3` or `v3_permissions`."""
    for folder in STAGES:
        if name.lower().rstrip("/\\") in (folder.name, folder.name[:2]):
            return folder
    raise UsageError(f"There is no stage '{name}'. Use v1, v2, v3, v4 or v5.")


def number_of(folder: Path) -> int:
    """Which stage a folder holds, whatever it is called."""
    found = [n for n, files in enumerate(ADDS, 1) if (folder / files[0]).exists()]
    return max(found, default=1)


def package_of(folder: Path) -> str:
    """Make a folder importable, even one like `my agent`, and return its name."""
    if folder in STAGES:
        return folder.name
    name = "stage_" + bytes(folder).hex()
    if name not in sys.modules:
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[name] = module_from_spec(spec)
    return name


def load(folder: Path, module: str = "agent") -> ModuleType:
    return importlib.import_module(f"{package_of(folder)}.{module}")


def forget(folder: Path) -> None:
    """This process may have imported the folder before it was last saved."""
    package = package_of(folder)
    for name in [name for name in sys.modules if name.split(".")[0] == package]:
        del sys.modules[name]
    sys.path_importer_cache.pop(str(folder), None)
    linecache.clearcache()


def commands(folder: Path = STAGES[-1]) -> dict[str, str]:
    """The extras that are commands, each with the first line of its `command.py`."""
    return {
        file.parent.name: file.read_text("utf-8").partition("\n")[0].strip('".')
        for file in sorted(folder.glob("extras/*/command.py"))
    }


def checkout_around(folder: Path) -> Path | None:
    """The tutorial's own checkout, if `folder` is in one."""
    for candidate in (folder, *folder.parents):
        if (candidate / NAMES[0]).is_dir() and (candidate / "pyproject.toml").is_file():
            return candidate
    return None


def bundled(name: str) -> Path:
    """`tests` or `docs`: at the top of a checkout, and in `shared` once installed."""
    installed = ROOT / "shared" / name
    return installed if installed.is_dir() else ROOT / name


def answers() -> list[Path]:
    """What a student's code must not see while it is marked."""
    return [*STAGES, bundled("docs")]


def example(name: str) -> str:
    return (bundled("docs") / "examples" / name).read_text(encoding="utf-8")


def copy_sample(target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for file in SAMPLE.iterdir():
        if file.is_file():
            (target / file.name).write_bytes(file.read_bytes())

"""Where the `pinocchio` command starts. It is installed as `pinocchio_entry`.

`shared` is a common name. If PYTHONPATH leads to a project that has a package of that
name, it must leave the search path before we import ours.
"""

import os
import sys


def main() -> int:
    sys.path[:] = [folder for folder in sys.path if not has_another_shared(folder)]
    from shared.cli import dispatch

    return dispatch.main()


def has_another_shared(folder: str) -> bool:
    shared = os.path.join(folder, "shared")
    taken = os.path.exists(shared) or os.path.exists(shared + ".py")
    return taken and not os.path.exists(os.path.join(folder, "v1_loop"))

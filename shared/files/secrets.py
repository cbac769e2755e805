"""The usual homes of a secret. The gate, `search` and the sandbox all ask here."""

import os
import re
import stat
from functools import cache
from pathlib import Path

from shared.files.globs import Place

# A file or a folder, at any depth and in any letter case.
NAMES = re.compile(
    r"""(?ix) (^|/) (
    [^/]*\.env | \.env\.[^/]* | \.envrc | \.dev\.vars | id_(rsa|dsa|ecdsa|ed25519)[^/]*
    | [^/]*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfvars\.json)
    | [^/]*\.tfstate(\.backup)? | \.(ssh|aws|azure|gnupg|kube|secrets|pinocchio)
    | \.config/(gcloud|gh) | \.docker/config\.json | \.(cargo|gem)/credentials
    | [._]netrc | \.(npmrc|pypirc|pgpass|my\.cnf|htpasswd|s3cfg|boto|dockercfg)
    | \.(git-credentials|vault-token|\w+_history) | kubeconfig | wp-config\.php
    | ([^/]*(credentials|secrets?)|client_secret[^/]*)\.(json|ya?ml|toml|ini|xml|csv)
    | (^auth|^token|service[-_]?account[^/]*)\.json
    ) (/|$)"""
)
# Under any name: a private key, a Google service account, and a session, which holds
# all that was ever read in it. A session's first line may be damaged.
STARTS = re.compile(
    rb"""(?x) (\xef\xbb\xbf)? \s*+ (
    -----BEGIN [A-Z ]* PRIVATE[ ]KEY | \{ \s* "type": \s* "service_account"
    | (.*\n)? \{ ("type":[ ]?"session" | "role":[ ]?"(system|user|assistant)")
    )"""
)


def is_secret(place: Place) -> bool:
    real = place.root / place.names[-1]
    is_named = any(NAMES.search(name) for name in place.names)
    is_linked = any(real.is_relative_to(path) for path in linked(place.root))
    return is_named or is_linked or starts_like_a_secret(real)


def starts_like_a_secret(path: Path | str) -> bool:
    try:
        if not stat.S_ISREG(os.lstat(path).st_mode):  # A FIFO would wait for ever.
            return False
        with open(path, "rb", buffering=0) as file:
            return bool(STARTS.match(file.read(512)))
    except OSError:
        return False


@cache
def linked(root: Path) -> list[Path]:
    """If the workspace's own .env is a link, what it leads to is secret too."""
    links = [path for path in root.glob("*") if NAMES.search(path.name)]
    return [p for p in map(Path, map(os.path.realpath, links)) if root in p.parents]

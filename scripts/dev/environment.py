"""The development tools, in a virtual environment of their own outside the checkout."""

from __future__ import annotations

import ast
import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from secondbrain.core.lock import Lock

ROOT = Path(__file__).resolve().parents[2]
_NODE = 22  # the oldest on which every package from npm runs


def dev_group(pyproject: str) -> list[str]:
    """Python 3.10 cannot read TOML, but a TOML list of strings is also a Python one."""
    found = re.search(r"(?ms)^\[dependency-groups\]$.*?^dev = (\[.*?^\])", pyproject)
    if not found:
        sys.exit("error: pyproject.toml has no dev group. Write it with the closing bracket on a line of its own.")
    return list(ast.literal_eval(found[1]))


def cache_folder() -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(cache, "second-brain").resolve()


def folder_for(requirements: Sequence[str]) -> Path:
    """Each Python and set of tools has its own folder, so none is ever out of date."""
    key = hashlib.sha256(repr([sys.version, sys.base_prefix, sorted(requirements)]).encode()).hexdigest()[:12]
    return cache_folder() / f"dev-{sys.version_info.major}.{sys.version_info.minor}-{key}"


def need_node() -> None:
    """npm only warns of a Node that is too old, and the packages then fail in ways that do not name the cause."""
    advice = f"Put Node.js {_NODE} or later first on PATH."
    node = shutil.which("node") or sys.exit(f"error: There is no node. {advice}")
    version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout.strip()
    if not (major := re.match(r"v(\d+)", version)) or int(major[1]) < _NODE:
        sys.exit(f"error: {node} is {version or 'of no known version'}, which the tests cannot use. {advice}")


def npm_install(package: str, folder: Path) -> Path:
    """Install `name@version` in `folder`, once, running none of its scripts. Returns its node_modules."""
    ready = folder / "ready"
    folder.mkdir(parents=True, exist_ok=True)
    with Lock(f"{folder}.lock", wait=900):
        if not ready.exists():
            npm = shutil.which("npm") or sys.exit(f"error: There is no npm. Install Node.js {_NODE} or later.")
            quiet = ["--no-audit", "--no-fund", "--loglevel=error"]
            if subprocess.call([npm, "install", "--prefix", str(folder), "--ignore-scripts", *quiet, package]):
                sys.exit(f"error: Could not install {package}. Mend what npm names above, and try again.")
            ready.touch()
    return folder / "node_modules"


class Environment:
    def __init__(self) -> None:
        self._requirements = dev_group((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
        self.folder = folder_for(self._requirements)
        self._python = self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def prepare(self) -> None:
        ready = self.folder / "ready"  # written last, so an interrupted install is started again
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        with Lock(f"{self.folder}.lock", wait=900):
            if ready.exists() and self._python.exists():
                return
            print(f"Installing the development tools in {self.folder}", flush=True)
            if subprocess.call([sys.executable, "-m", "venv", "--clear", self.folder]):
                sys.exit("error: Could not make a virtual environment. On Debian or Ubuntu, install python3-venv.")
            if self.run("pip", "install", "--quiet", "--disable-pip-version-check", *self._requirements):
                sys.exit("error: Could not install the development tools. Mend what pip names above, and try again.")
            ready.touch()

    def run(self, module: str, *arguments: str) -> int:
        """Run a tool at the project's root, with its caches kept out of the checkout. Returns its exit status."""
        caches = {"PYTHONPYCACHEPREFIX": str(self.folder / "bytecode"), "RUFF_CACHE_DIR": str(self.folder / "ruff")}
        caches["PYTHONDONTWRITEBYTECODE"] = ""  # container images set it, and each process would compile all it imports
        return subprocess.call([self._python, "-m", module, *arguments], cwd=ROOT, env=os.environ | caches)

"""Run the checks for ship_gate.py and run_corpus.py."""

import argparse
import sys

from dev.environment import Environment, need_node

_PYTEST = ("pytest", "-p", "no:cacheprovider")


def run_tests() -> int:
    environment = Environment()
    environment.prepare()
    return environment.run(*_PYTEST, *(sys.argv[1:] or ["-n", "auto"]))


def run_gate() -> int:
    parser = argparse.ArgumentParser(description="Run lint, format, types and the tests.")
    parser.add_argument("--full", action="store_true", help="add the slow tests and all systems' types; a skip fails")
    parser.add_argument("--hosts", action="store_true", help="instead, test with real hosts and clients from npm")
    parser.add_argument("--models", action="store_true", help="instead, test with real models in Ollama")
    arguments = parser.parse_args()
    if arguments.hosts:
        need_node()

    environment = Environment()
    environment.prepare()
    checks = {"lint": ["ruff", "check", "."], "format": ["ruff", "format", "--check", "."]}
    for system in ("linux", "darwin", "win32") if arguments.full else (sys.platform,):
        cache = str(environment.folder / f"mypy-{system}")
        checks[f"types ({system})"] = ["mypy", "--strict", "--platform", system, "--cache-dir", cache]
    checks["tests"] = [*_PYTEST, "-n", "auto"]
    if arguments.full:
        checks["tests"].append("--full")
    # In one process, as those tests take turns at one memory or server; a skip would prove nothing.
    if real := [name for name in ("hosts", "models") if getattr(arguments, name)]:
        checks = {f"real {name}": [*_PYTEST, f"--{name}", "-m", name, "--full", "-v"] for name in real}

    failed = []
    for name, command in checks.items():
        print(f"\n== {name}", flush=True)
        if environment.run(*command):
            failed.append(name)
    print(f"\nFailed: {', '.join(failed)}." if failed else "\nAll checks passed.")
    return 1 if failed else 0

"""Read and change the settings."""

from __future__ import annotations

import os
from typing import Any

from secondbrain.core.config import SETTINGS, Config, check_key, variable
from secondbrain.core.errors import InvalidError
from secondbrain.core.project import allow_new
from secondbrain.storage.index.database import read_paired_bundle


def configure(config: Config, key: str | None, value: str | None, unset: bool, project: str | None) -> dict[str, Any]:
    """Save or unset `key` if that is asked for, then return that setting or all of them. Secrets are masked."""
    warnings = config.warnings() + allow_new(project)
    if key is not None:
        check_key(key)
    if unset or value is not None:
        if key is None or (unset and value is not None):
            raise InvalidError("Name one setting, with a value or with --unset.")
        config.save(key, value, project)
        if config.source(key) == "environment":
            warnings.append(f"{variable(key)} is set, and overrides this.")
        elif config.source(key) == "flag":
            warnings.append(f"--{key} was given, and overrides this for now.")
        elif key == "bundle" and not unset and not os.path.isdir(folder := str(config.get(key))):
            warnings.append(f"There is no folder {folder} yet. Check the path, or add a note to start a brain there.")
    location = config.locate(read_paired_bundle)
    settings = {name: config.get(name, project) for name in SETTINGS}
    settings |= {name: "(set)" for name, setting in SETTINGS.items() if setting.is_secret and settings[name]}
    settings |= {"bundle": location.bundle, "db": location.db, "key_file": config.key_file}
    if key is not None:
        return {key: settings[key], "warnings": warnings}
    return {"home": config.home, **settings, "warnings": warnings}

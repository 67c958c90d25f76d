"""Importing the packages that only some parts of clblast need."""

import importlib
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Imports a module, or says which extra of clblast installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {module} ({error}); install it with: pip install 'clblast[{extra}]'",
            name=error.name,
        ) from error

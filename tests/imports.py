"""The project's import graph, parsed from the source."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]


def find_module_file(name):
    """The path of a project module, relative to `ROOT`, or None.

    The top-level packages' `__init__.py` files are left out: they only re-export or describe.
    """
    parts = name.split(".")
    path = Path("src" if parts[0] == "transcouplet" else "", *parts)
    is_subpackage = len(parts) > 2 and (ROOT / path).is_dir()
    path = path / "__init__.py" if is_subpackage else path.with_suffix(".py")
    return path if parts[0] in ("transcouplet", "stages") and (ROOT / path).is_file() else None


def list_imported_names(path):
    """Includes the imports inside functions. `from a import b` gives both `a` and `a.b`."""
    names = []
    for node in ast.walk(ast.parse((ROOT / path).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names


def find_transitive_imports(path, excluded=frozenset()):
    """`path` and every project module that it reaches without passing through `excluded`."""
    visited, pending = set(), {path}
    while pending:
        visited.add(file := pending.pop())
        pending |= set(filter(None, map(find_module_file, list_imported_names(file))))
        pending -= visited | excluded
    return visited

"""Validate the docstring of every public name, method and property with numpydoc.

numpydoc's command-line tool reads source files, so it cannot tell which names the package exports.
"""

import inspect
import sys
from collections.abc import Iterator

from numpydoc.docscrape import NumpyDocString
from numpydoc.validate import validate

import nx_exchangeable as nxe

# The checks for an extended summary, a See Also section, and the line on which the summary starts.
OPTIONAL_CHECKS = {"ES01", "SA01", "GL01"}


def iterate_public_paths() -> Iterator[str]:
    """Yield the path of each exported name, and of each public member defined in this package."""
    for name in nxe.__all__:
        yield f"{nxe.__name__}.{name}"
        if inspect.isclass(cls := getattr(nxe, name)):
            for member in inspect.classify_class_attrs(cls):
                owner = member.defining_class
                is_in_package = owner.__module__.startswith(nxe.__name__)
                if is_in_package and member.kind != "data" and not member.name.startswith("_"):
                    yield f"{owner.__module__}.{owner.__name__}.{member.name}"


def iterate_errors(path: str) -> Iterator[str]:
    report = validate(path)
    for code, message in report["errors"]:
        if code not in OPTIONAL_CHECKS:
            yield f"{path}: {code} {message}"
    # A function or a constructor can reject its arguments. numpydoc does not require Raises.
    sections = NumpyDocString(report["docstring"])
    is_exported = path.rpartition(".")[0] == nxe.__name__
    if is_exported and sections["Parameters"] and not sections["Raises"]:
        yield f"{path}: No Raises section found"


if __name__ == "__main__":
    paths = sorted(set(iterate_public_paths()))
    errors = [error for path in paths for error in iterate_errors(path)]
    sys.exit("\n".join(errors) or None)

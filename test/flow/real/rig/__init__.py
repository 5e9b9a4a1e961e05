"""Runs Flow's real agent over the extension. These are the names that every case uses."""

from rig.checks import check, equal, quiet, show, succeeds
from rig.suite import case, connector_case, stock_case, twin_case

__all__ = [
    "case",
    "check",
    "connector_case",
    "equal",
    "quiet",
    "show",
    "stock_case",
    "succeeds",
    "twin_case",
]

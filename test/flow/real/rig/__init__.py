"""Runs Flow's real agent over the extension. These are the names that every case uses."""

from rig.checks import check, equal, quiet, show, succeeds
from rig.suite import case, stock_case

__all__ = ["case", "check", "equal", "quiet", "show", "stock_case", "succeeds"]

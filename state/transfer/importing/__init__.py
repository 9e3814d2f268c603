"""Brings in the home of the original Strix or of open-strix."""

from state.transfer.importing.importer import import_home
from state.transfer.importing.report import Report

__all__ = ["Report", "import_home"]

"""Brings in the home of the original Strix or of open-strix."""

from state.importing.importer import import_home
from state.importing.report import Report

__all__ = ["Report", "import_home"]

"""Reaching the web: which addresses may be called, downloading, and turning documents into text."""

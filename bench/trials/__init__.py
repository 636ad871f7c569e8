"""Whole problems through the Python package, each beside every peer that could solve it soonest."""

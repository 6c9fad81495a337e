"""Trains the main-content model: `python -m extractor.training --help`."""

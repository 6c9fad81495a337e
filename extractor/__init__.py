"""Bytes to Page: parsing, blocks, main text, metadata, links and tokens."""

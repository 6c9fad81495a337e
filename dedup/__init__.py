"""URL and content fingerprints, and their indexes."""

"""Full-text search over stored pages. docs/storage.md describes the index."""

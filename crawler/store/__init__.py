"""MongoDB, the record of every crawl. docs/storage.md describes the collections."""

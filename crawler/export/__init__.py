"""Writing pages to files and folders, one page at a time."""

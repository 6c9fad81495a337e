"""The limits of a crawl, all set above real use. docs/limits.md lists them for users."""

MEGABYTE = 1024 * 1024

PAGE_BYTES = 10 * MEGABYTE  # after decompression, like all sizes here
DOCUMENT_BYTES = 50 * MEGABYTE  # PDFs and sitemaps
ROBOTS_BYTES = 512 * 1024  # RFC 9309 asks for at least 500 KiB

CONNECT_SECONDS = 10
SILENCE_SECONDS = 20
REQUEST_SECONDS = 90

ATTEMPTS = 4
REDIRECTS = 10
LINKS_PER_PAGE = 50_000
SITEMAP_NESTING = 4
MOST_WORKERS = 256  # started by one command

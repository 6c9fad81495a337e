from stored_pages import connection, crawl

__all__ = ["connection", "crawl"]

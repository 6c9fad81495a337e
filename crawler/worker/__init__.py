"""A worker process: one Scrapy spider per crawl, fed by the frontier and feeding the store."""

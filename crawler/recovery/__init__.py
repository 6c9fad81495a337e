"""Keeping a frontier whole and within its memory: rebuilding it from MongoDB, spilling to it, and watching for room.

One process at a time does this for a crawl, under the lock of `crawler.frontier.stewardship`.
"""

"""Revisiting a crawl, in numbered rounds. The first crawl is round 0.

Fields of a stored page that serve it:

    checked_at, round       when it was last asked for; `fetched_at` is when its present text came
    etag, last_modified     for a conditional request
    body_digest             of the bytes, for a server that ignores those
    entry                   its link as the frontier held it
    hub                     it has led to several pages
    rest, due               rounds between its visits under --every, and the round of the next
    vouched, skips          the round in which a sitemap dated it as unchanged, and how many in a row that spared it
    finding, finding_round  the latest of new, changed and vanished, and the round that found it
    version, vanished_at    absent for a first text, and for a page that is still there
"""

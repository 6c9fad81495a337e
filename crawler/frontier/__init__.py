"""The frontier: what is still to be fetched, shared by all workers through Redis.

Each atomic step is one Lua file. Every key starts with `topichound:`.

Of one crawl, under `crawl:NAME:`

    state           hash    format, status, the bounds that scripts enforce, counters
    seen:XXXX       set     URL hashes: the first 16 bits name the set, and the other 48 are an integer in it
    entries:XXXX    hash    the Entry of each link that is queued or leased, bucketed like `seen`
    queue:ORIGIN    zset    URL hash and path, by priority and then by age
    ready           zset    origins that may be asked, by their best link
    waiting         zset    the other origins that have links, by the time to look at them again
    cooling         zset    waiting origins that will be free in a moment, by their best link
    spilled         hash    per origin, the priority of its best link that waits in MongoDB
    hungry          set     origins whose best link is one of those
    steward         hash    the lock for mending, spilling and beginning a refresh
    shortage        string  the lack of disk or memory that holds the crawl; it expires unless renewed
    workers         set     workers that may hold leases
    held:WORKER     hash    that worker's leases
    sites           hash    each origin's site
    site-requests   hash    page requests per site
    barren          hash    per section of a site, how often in a row its barren pages led to more of the same
    private         set     origins found to be private addresses
    scope           list    the entry points' sites and the hosts that the operator named; `scope-set` has the same
    cookies         stream  cookies that sites have set, for the other workers
    duplicates:*, strategy:*    the duplicate index's and the strategy's own keys

Shared by all crawls

    worker:ID               string  a living worker; it expires without a heartbeat
    clock:HOST              hash    when the host last answered, and when it may next be asked
    busy:HOST               hash    requests under way
    health:ORIGIN           hash    failures in a row, backoff and Retry-After
    robots:AGENT:ORIGIN     hash    robots.txt and its Crawl-delay, for a day

`NAME:start_urls`, with no prefix, is the list that scrapy-redis users push entry points to.
"""

-- Sets a field of the state. A script, so that a crawl can be paused or deleted when Redis is out of memory.
call('HSET', STATE, take(2))

-- Returns whether the frontier is whole, whether a refresh is due, whether links wait to come back from MongoDB,
-- the shortage that holds the crawl, and the state's fields and values.
return {
  is_intact() and 1 or 0, is_refresh_due() and 1 or 0, call('EXISTS', HUNGRY), call('GET', SHORTAGE) or '',
  call('HGETALL', STATE),
}

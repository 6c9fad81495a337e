-- Sets the priorities of links, up or down. Links that are not queued, and revisits, are ignored.
-- Arguments: link, priority, ...
local changed = {}
while cursor < #ARGV do
  local link, priority = take(2)
  local origin, member = split(link)
  local bucket, id = bucket_of(link)
  local is_queued = call('ZSCORE', CRAWL .. 'queue:' .. origin, member)
  if is_queued and call('HGET', CRAWL .. 'entries:' .. bucket, id):byte() < REVISIT then
    changed[enqueue(link, priority)] = true
  end
end
for origin in pairs(changed) do rank(origin) end

-- Sets the priorities of links, up or down. Links that are not queued are ignored.
-- Arguments: link, priority, ...
local changed = {}
while cursor < #ARGV do
  local link, priority = take(2)
  local origin, member = split(link)
  if call('ZSCORE', CRAWL .. 'queue:' .. origin, member) then changed[enqueue(link, priority)] = true end
end
for origin in pairs(changed) do rank(origin) end

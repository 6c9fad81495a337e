-- Goes before add.lua and ack.lua. Queues the links in the remaining arguments: link, priority, entry, site, again.
-- A link that is already queued keeps the higher priority and the shorter path.
-- Returns the positions, from 0, of the links that have been leased or fetched.
local function offer()
  local changed, requested, position = {}, {}, 0
  while cursor < #ARGV do
    local link, priority, entry, site, again = take(5)
    local bucket, id = bucket_of(link)
    local entries = CRAWL .. 'entries:' .. bucket
    local is_new = call('SADD', CRAWL .. 'seen:' .. bucket, id) == 1
    local old = not is_new and call('HGET', entries, id)
    if is_new or (again == '1' and not old) then
      call('HSET', entries, id, entry)
      changed[enqueue(link, priority)] = site
    else
      local origin, member = split(link)
      local score = old and call('ZSCORE', CRAWL .. 'queue:' .. origin, member)
      if score and (again == '1' or old:byte() < REVISIT) then -- a revisit keeps its place and its path
        local is_better = tonumber(priority) > priority_of(score) + 1 / RANKS
        local better = is_better and entry or old
        local kind = string.char(math.min(old:byte(KIND), entry:byte(KIND)))
        local barren = string.char(math.min(old:byte(BARREN), entry:byte(BARREN)))
        local depth = math.min(depth_of(old), depth_of(entry))
        local merged = old:sub(1, 1) .. kind .. old:sub(3, 4) .. barren .. better:sub(6, 6) .. struct.pack('>I2', depth)
          .. better:sub(9)
        if merged ~= old then call('HSET', entries, id, merged) end
        if is_better then changed[enqueue(link, priority)] = site end
      else
        requested[#requested + 1] = position
      end
    end
    position = position + 1
  end
  for origin, site in pairs(changed) do
    call('HSETNX', CRAWL .. 'sites', origin, site)
    rank(origin)
  end
  return requested
end

-- Keeps a worker alive, and reclaims the leases of dead workers.
-- Also takes back this worker's leases that it does not know of: a reply may be lost in an outage.
-- Arguments: worker, ms to live (0 to leave), a JSON description of it, then the links that it holds.
local GRACE = 5000

local worker, lifetime, description = take(3)
local known = {}
while cursor < #ARGV do known[take(1)] = true end

local function reclaim(holder, has_died)
  for _, link in ipairs(call('HKEYS', CRAWL .. 'held:' .. holder)) do
    if has_died or not known[link] then
      free_slot(host_of(split(link)), holder .. link, true)
      requeue(holder, link, not has_died, has_died and CRASHES) -- a lease that was never known was never sent
    end
  end
end

-- A living worker that finds itself expired was cut off from Redis, and so may the others have been.
if not is_alive(worker) and call('SISMEMBER', CRAWL .. 'workers', worker) == 1 then
  call('HSET', STATE, 'grace_until', now + GRACE)
end
if is_intact() then call('HSET', STATE, 'whole_at', now) end

reclaim(worker, false)
if tonumber(lifetime) > 0 and call('EXISTS', STATE) == 1 then
  call('SET', SHARED .. 'worker:' .. worker, description, 'PX', lifetime)
  call('SADD', CRAWL .. 'workers', worker)
else
  call('DEL', SHARED .. 'worker:' .. worker)
end
for _, other in ipairs(call('SMEMBERS', CRAWL .. 'workers')) do
  if not is_alive(other) and (other == worker or now >= number(STATE, 'grace_until')) then
    reclaim(other, true)
    call('SREM', CRAWL .. 'workers', other)
  end
end

-- Goes before lease.lua. Frees the hosts of requests that are over, and records how each host fared.
-- Arguments: worker, count, then per request: link, health ('up', 'down' or 'unasked'), reason, Retry-After in ms, and
-- what becomes of the lease: 'hold' (until its ack), 'retry' or 'return'.
local GIVE_UP_FOR = 30 * 60000 -- longer than a crawl waits; see `ending`

local function note_failure(health, reason, is_robots)
  call('HSET', health, 'reason', reason)
  if number(health, 'backoff') > now then return end -- requests that were sent together fail as one
  local failures = call('HINCRBY', health, 'failures', 1)
  call('HSETNX', health, 'since', now)
  -- A host that has answered often is waited for longer than one that never has.
  local patience = math.min(math.max(2000 * number(health, 'answers'), is_robots and 14000 or 45000), GIVE_UP_FOR)
  local is_dead = failures >= (is_robots and 2 or 5) and now - number(health, 'since') >= patience
  local wait = is_dead and GIVE_UP_FOR or math.min(1000 * 2 ^ (failures - 1), math.max(patience / 5, 8000))
  call('HSET', health, 'backoff', now + wait)
end

local worker, count = take(2)
for _ = 1, tonumber(count) do
  local link, outcome, reason, retry_after, fate = take(5)
  local origin = split(link)
  local health = SHARED .. 'health:' .. origin
  free_slot(host_of(origin), worker .. link, outcome ~= 'unasked')
  if outcome == 'up' then
    call('HINCRBY', health, 'answers', 1)
    call('HDEL', health, 'failures', 'since')
  elseif outcome == 'down' then
    note_failure(health, reason, link:sub(1, 8) == ROBOTS_KEY)
    call('HSET', health, 'retry_after', math.max(now + retry_after, number(health, 'retry_after')))
  end
  call('PEXPIRE', health, DAY)
  if fate == 'retry' then
    requeue(worker, link, false, ATTEMPTS, 0.5)
  elseif fate == 'return' then
    requeue(worker, link, outcome == 'unasked')
  end
  call('ZADD', WAITING, 'XX', now, origin)
end

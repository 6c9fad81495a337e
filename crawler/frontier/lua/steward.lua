-- The steps that only the holder of the steward's lock may take. Each renews the lock.
-- Arguments: token, step, then the step's own. The lock does not outlive a restart or a failover.
local LOCK, LOCK_MS = CRAWL .. 'steward', 10000

local token, step = take(2)
local holder, expiry, taken_in = unpack(call('HMGET', LOCK, 'token', 'until', 'history'))
local is_free = taken_in ~= history() or tonumber(expiry) < now
if not (holder == token and taken_in == history()) and not (step == 'take' and is_free) then
  return redis.error_reply('DEPOSED another process has the lock')
end
call('HSET', LOCK, 'token', token, 'until', now + LOCK_MS, 'history', history())

local steps = { take = function() end, keep = function() end }

function steps.give_up() call('DEL', LOCK) end

-- Takes a link out of its queue and forgets its entry. False if it is not queued.
local function withdraw(link)
  local origin, member = split(link)
  if not dequeue(origin, member) then return false end
  local bucket, id = bucket_of(link)
  call('HDEL', CRAWL .. 'entries:' .. bucket, id)
  return true
end

-- Ends the lease on a link whose ack Redis has lost. Left alone, it would be reclaimed and fetched again.
local function end_lease(link)
  local bucket, id = bucket_of(link)
  if call('HDEL', CRAWL .. 'entries:' .. bucket, id) == 0 then return end
  for _, worker in ipairs(call('SMEMBERS', CRAWL .. 'workers')) do
    if unlease(worker, link) then free_slot(host_of(split(link)), worker .. link, true) end
  end
end

-- Link, site, requests, ... of stored outcomes. Those that are news to Redis are charged to the budget.
function steps.mark_done()
  while cursor < #ARGV do
    local link, site, requests = take(3)
    local bucket, id = bucket_of(link)
    local is_news = call('SADD', CRAWL .. 'seen:' .. bucket, id) == 1
    if not is_news and withdraw(link) then
      is_news = true
      rank((split(link)))
    elseif not is_news then
      end_lease(link)
    end
    if is_news and requests ~= '0' then
      call('HINCRBY', STATE, 'requests', requests)
      call('HINCRBY', CRAWL .. 'site-requests', site, requests)
    end
  end
end

-- Status, halt, ms during which requests leased earlier may still be sent.
function steps.declare_whole()
  local status, halt, unsettled = take(3)
  call('HDEL', STATE, 'ending', 'failure', 'halt', 'finisher')
  if halt ~= '' then call('HSET', STATE, 'halt', halt) end
  call('HSET', STATE, 'status', status, 'history', history(), 'whole_at', now, 'mended_at', now)
  call('HSET', STATE, 'unsettled_until', now + unsettled)
end

-- Round, revision. Starts the round's budget, once.
function steps.count_round()
  local round, revision = take(2)
  call('HSET', STATE, 'revision', math.max(revision, number(STATE, 'revision')))
  if number(STATE, 'counted_round') >= tonumber(round) then return end
  call('HSET', STATE, 'counted_round', round, 'requests', 0)
  call('UNLINK', CRAWL .. 'site-requests', CRAWL .. 'barren')
end

-- Round, and the priority of the links that go before all others.
function steps.note_round_queued()
  local round, gate = take(2)
  call('HSET', STATE, 'round', round, 'gate', gate, 'begun', now)
end

-- Rate, origin, ... Returns the scores of that share of their links.
function steps.sample()
  local rate, owed, scores = take(1), 0.5, {}
  while cursor < #ARGV do
    local queue = CRAWL .. 'queue:' .. take(1)
    owed = owed + rate * call('ZCARD', queue)
    local drawn = call('ZRANDMEMBER', queue, math.floor(owed), 'WITHSCORES')
    owed = owed % 1
    for i = 2, #drawn, 2 do scores[#scores + 1] = drawn[i] end
  end
  return scores
end

-- Cutoff, limit, origin, ... Returns link, priority and entry of those up to that score, but not an origin's best.
function steps.lowest()
  local cutoff, limit = take(2)
  local found = {}
  while cursor < #ARGV and #found < tonumber(limit) do
    local origin = take(1)
    local queue = CRAWL .. 'queue:' .. origin
    local count = math.min(call('ZCOUNT', queue, '-inf', cutoff), call('ZCARD', queue) - 1, limit - #found)
    local members = count > 0 and call('ZRANGE', queue, 0, count - 1, 'WITHSCORES') or {}
    for i = #members - 1, 1, -2 do
      local link = join(origin, members[i])
      local bucket, id = bucket_of(link)
      local priority = string.format('%.17g', priority_of(members[i + 1]))
      found[#found + 1] = { link, priority, call('HGET', CRAWL .. 'entries:' .. bucket, id) }
    end
  end
  return found
end

-- Link, priority, ... that MongoDB now has. Redis forgets them altogether, so one that is found again is new.
function steps.evict()
  local best = {}
  while cursor < #ARGV do
    local link, priority = take(2)
    local origin, member = split(link)
    local score = call('ZSCORE', CRAWL .. 'queue:' .. origin, member)
    if score and priority_of(score) <= tonumber(priority) and withdraw(link) then
      local bucket, id = bucket_of(link)
      call('SREM', CRAWL .. 'seen:' .. bucket, id)
      best[origin] = math.max(priority, best[origin] or number(SPILLED, origin))
    end
  end
  for origin, priority in pairs(best) do
    call('HSET', SPILLED, origin, string.format('%.17g', priority))
    rank(origin)
  end
end

-- Origin, the priority of its best link in MongoDB ('' for none), ...
function steps.note_spilled()
  while cursor < #ARGV do
    local origin, priority = take(2)
    if priority == '' then call('HDEL', SPILLED, origin) else call('HSET', SPILLED, origin, priority) end
    call('SREM', HUNGRY, origin)
    rank(origin)
  end
end

function steps.hungry_origins() return call('SRANDMEMBER', HUNGRY, take(1)) end

return steps[step]()

-- Leases the best links of the origins that may be asked now.
-- Arguments: those of release.lua, then room (of this worker),
-- window (leases over all workers, which entry points may exceed), floor (see Strategy.floor).
-- Returns: status, revision, scope length, cookie count, pushed seeds, ending, ms until an origin is due,
-- the time, when the frontier was last mended, whether it needs its steward at once, leases.
local AT_ONCE = 8 -- requests to one host, when there is no delay
local ALONE_AFTER, POISON_AFTER = 2, 4 -- workers that died holding a link
local TRAP_ANCESTORS, TRAP_STREAK = 2, 100
local MOMENT = 2000
local MUCH_WORSE = 0.6 -- waiting for a link that is only a little better would cost time and save next to nothing

local room, window, floor = take(3)
local status, revision, cookies, agent, delay, max_pages, per_site, requests, leased, halt = unpack(call('HMGET', STATE,
  'status', 'revision', 'cookies', 'agent', 'delay', 'max_pages', 'max_pages_per_site', 'requests', 'leased', 'halt'))
if not is_intact() then return { status == 'deleted' and status or 'lost', 0, 0, 0, 0, '', DAY, now, 0, 1, {} } end
local mended_at, unsettled_until, gate = unpack(call('HMGET', STATE, 'mended_at', 'unsettled_until', 'gate'))
delay, max_pages, per_site, requests = tonumber(delay), tonumber(max_pages), tonumber(per_site), tonumber(requests)
room, window = tonumber(room), window - leased
if status ~= 'running' or halt or not is_alive(worker) or call('EXISTS', SHORTAGE) == 1 then room = 0 end

local HELD = CRAWL .. 'held:' .. worker
local leases, newly_held = {}, 0

local function grant(link, priority, entry, stamp, set_aside, charged)
  -- A worker that was thought dead may still hold the same robots.txt.
  newly_held = newly_held + call('HSET', HELD, link, struct.pack('>dB', priority, charged and 1 or 0))
  leases[#leases + 1] = { link, tostring(priority), entry, stamp, set_aside }
  room = room - 1
end

local function postpone(origin, score, due, is_brief)
  call('ZREM', READY, origin)
  call('ZADD', WAITING, due, origin)
  if is_brief then call('ZADD', COOLING, score, origin) end
end

-- Nil if the host has a free slot; else when its latest request began.
local function busy_since(host, slots)
  local key = SHARED .. 'busy:' .. host
  if call('HLEN', key) < slots then return nil end
  local taken, latest = call('HGETALL', key), 0
  for i = 1, #taken, 2 do
    if not is_alive(taken[i]:sub(1, WORKER_ID_LENGTH)) then free_slot(host, taken[i], true) end
    latest = math.max(latest, (struct.unpack('>d', taken[i + 1])))
  end
  return call('HLEN', key) >= slots and latest or nil
end

local function free_at(origin, host, own_delay)
  local times = call('HMGET', SHARED .. 'clock:' .. host, 'last', 'next')
  local health = call('HMGET', SHARED .. 'health:' .. origin, 'backoff', 'retry_after')
  local last = math.max(times[1] or 0, own_delay > 0 and unsettled_until or 0)
  return math.max(last + own_delay, times[2] or 0, health[1] or 0, health[2] or 0)
end

local function is_over_site_budget(origin)
  return per_site > 0 and number(CRAWL .. 'site-requests', call('HGET', CRAWL .. 'sites', origin) or origin) >= per_site
end

local function serve(origin, score)
  if is_over_site_budget(origin) then return postpone(origin, score, NEVER) end
  local queue = CRAWL .. 'queue:' .. origin
  local member = best_of(queue)
  local link = join(origin, member)
  local bucket, id = bucket_of(link)
  local entry = call('HGET', CRAWL .. 'entries:' .. bucket, id)
  if #leases >= window and depth_of(entry) > 0 then -- an entry point is fetched whatever is learned
    room = 0
    return
  end

  local function pop()
    dequeue(origin, member)
    rank(origin)
  end

  local is_trap = entry:byte(BARREN) >= TRAP_ANCESTORS
    and number(CRAWL .. 'barren', section_of(origin, entry)) >= TRAP_STREAK
  if is_trap or entry:byte(CRASHES) >= POISON_AFTER then
    pop()
    return grant(link, priority_of(score), entry, '', is_trap and 'trap' or 'poison')
  end
  local is_suspect = entry:byte(CRASHES) >= ALONE_AFTER
  if is_suspect and call('EXISTS', HELD) == 1 then
    room = 0 -- the worker first finishes what it holds
    return
  end

  local stamp, crawl_delay = unpack(call('HMGET', SHARED .. 'robots:' .. agent .. ':' .. origin, 'stamp', 'delay'))
  local needs_robots = not stamp and call('SISMEMBER', CRAWL .. 'private', origin) == 0
  local host, own_delay = host_of(origin), math.max(delay, crawl_delay or 0)
  local since = busy_since(host, (needs_robots or own_delay > 0) and 1 or AT_ONCE)
  if since then return postpone(origin, score, now + math.min(math.max(own_delay, 50), 1000), now - since < MOMENT) end
  local due = free_at(origin, host, own_delay)
  if due > now then return postpone(origin, score, due, due - now <= delay + MOMENT / 4) end

  if needs_robots then
    link = ROBOTS_KEY .. origin .. '/robots.txt'
    grant(link, 1, '', '', '')
  else
    local is_page = entry:byte(KIND) == PAGE
    pop()
    grant(link, priority_of(score), entry, stamp or '', '', is_page)
    if is_page then
      charge(origin, 1)
      requests = requests + 1
    end
    if is_suspect then room = 0 end
  end
  call('HSET', SHARED .. 'busy:' .. host, worker .. link, struct.pack('>dd', now, own_delay))
  call('PEXPIRE', SHARED .. 'busy:' .. host, DAY)
end

for _, origin in ipairs(call('ZRANGEBYSCORE', WAITING, '-inf', now, 'LIMIT', 0, 1000)) do
  call('ZREM', WAITING, origin)
  call('ZREM', COOLING, origin)
  rank(origin)
end

for _ = 1, 2000 do -- keeps one call short
  local origin, score = best_of(READY)
  if room <= 0 or not origin or (max_pages > 0 and requests >= max_pages) then break end
  if gate and priority_of(score) < tonumber(gate) then -- a refresh reads its sitemaps first
    if leased + #leases > 0 then break end
    gate = false
    call('HDEL', STATE, 'gate')
  end
  if priority_of(score) < MUCH_WORSE * floor then
    local _, coming = best_of(COOLING)
    if coming and priority_of(score) < MUCH_WORSE * priority_of(coming) then break end
  end
  serve(origin, score)
end
if newly_held > 0 then call('HINCRBY', STATE, 'leased', newly_held) end

local due = call('ZRANGE', WAITING, 0, 0, 'WITHSCORES')[2]
if is_refresh_due() then status = 'due' end
return {
  status, tonumber(revision), call('LLEN', CRAWL .. 'scope'), tonumber(cookies) or 0,
  call('LLEN', ARGV[1] .. ':start_urls'), status == 'running' and ending() or '',
  math.min((due or NEVER) - now, DAY), now, tonumber(mended_at) or 0, status == 'due' and 1 or call('EXISTS', HUNGRY),
  leases,
}

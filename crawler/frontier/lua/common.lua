-- Goes before every other script. ARGV[1] is the crawl's name; `take` reads the arguments after it.
local SHARED = 'topichound:'
local CRAWL = SHARED .. 'crawl:' .. ARGV[1] .. ':'
local STATE, READY, WAITING, COOLING = CRAWL .. 'state', CRAWL .. 'ready', CRAWL .. 'waiting', CRAWL .. 'cooling'
local SPILLED, HUNGRY, SHORTAGE = CRAWL .. 'spilled', CRAWL .. 'hungry', CRAWL .. 'shortage'

local DAY = 86400000
local NEVER = 1e15
local RANKS, AGES = 2 ^ 20, 2 ^ 32
local KIND, CRASHES, ATTEMPTS, BARREN = 2, 3, 4, 5 -- positions in an entry
local PAGE, REVISIT = 0, 128 -- a kind; a bit of an entry's first byte
local LINK_OVERHEAD = 130 -- bytes of Redis's memory, besides the path
local ROBOTS_KEY = string.rep('\0', 8)
local WORKER_ID_LENGTH = 16

local call = redis.call
local clock = call('TIME') -- the only clock in a cluster
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local cursor = 1
local function take(count)
  cursor = cursor + count
  return unpack(ARGV, cursor - count + 1, cursor)
end

local function number(key, field) return tonumber(call('HGET', key, field)) or 0 end
local function is_alive(worker) return call('EXISTS', SHARED .. 'worker:' .. worker) == 1 end
local function host_of(origin) return (origin:gsub('^%a+://', ''):gsub(':%d+$', '')) end

-- Names Redis's run of writes. It changes with each restart and failover, after which the last writes may be gone.
local known_history
local function history()
  if not known_history then
    local info = redis.pcall('INFO', 'replication') -- if that is forbidden, only a total loss is noticed
    known_history = type(info) == 'string' and info:match('master_replid:(%x+)') or 'unknown'
  end
  return known_history
end

local function is_intact() return call('HGET', STATE, 'history') == history() end

local function is_refresh_due()
  local status, every, begun = unpack(call('HMGET', STATE, 'status', 'every', 'begun'))
  return status == 'ended' and (tonumber(every) or 0) > 0 and now >= begun + every
end

-- A link is an 8-byte hash and a URL. A queue's member is that hash and the URL's path.
local function split(link)
  local origin, path = link:match('^(%a+://[^/]+)(.*)$', 9)
  return origin, link:sub(1, 8) .. path
end

local function join(origin, member) return member:sub(1, 8) .. origin .. member:sub(9) end

local function bucket_of(link)
  local bucket, id = struct.unpack('>I2I6', link)
  return string.format('%04x', bucket), string.format('%.0f', id)
end

local function depth_of(entry) return (struct.unpack('>I2', entry, 7)) end

-- Names the barren part of a site that a link came from.
local function section_of(origin, entry) return origin .. ' ' .. struct.unpack('>I2', entry, 17) end

local function score_of(priority)
  local rank = math.floor(math.min(math.max(tonumber(priority), 0), 1) * RANKS)
  return rank * AGES + AGES - 1 - call('HINCRBY', STATE, 'sequence', 1) % AGES
end

local function priority_of(score) return math.floor(tonumber(score) / AGES) / RANKS end

local function best_of(key)
  local best = call('ZRANGE', key, -1, -1, 'WITHSCORES')
  return best[1], best[2]
end

-- Call after changing an origin's queue.
local function rank(origin)
  local _, score = best_of(CRAWL .. 'queue:' .. origin)
  local spilled = tonumber(call('HGET', SPILLED, origin))
  if spilled and (not score or priority_of(score) < spilled) then call('SADD', HUNGRY, origin) end
  if not score then
    for _, index in ipairs({ READY, WAITING, COOLING }) do call('ZREM', index, origin) end
  elseif call('ZSCORE', WAITING, origin) then
    call('ZADD', COOLING, 'XX', score, origin)
  else
    call('ZADD', READY, score, origin)
  end
end

local function count_queued(member, change)
  call('HINCRBY', STATE, 'queued', change)
  call('HINCRBY', STATE, 'queued_bytes', change * (#member + LINK_OVERHEAD))
end

local function dequeue(origin, member)
  if call('ZREM', CRAWL .. 'queue:' .. origin, member) == 0 then return false end
  count_queued(member, -1)
  return true
end

local function enqueue(link, priority)
  local origin, member = split(link)
  if call('ZADD', CRAWL .. 'queue:' .. origin, score_of(priority), member) == 1 then count_queued(member, 1) end
  return origin
end

local function charge(origin, requests)
  call('HINCRBY', STATE, 'requests', requests)
  call('HINCRBY', CRAWL .. 'site-requests', call('HGET', CRAWL .. 'sites', origin) or origin, requests)
end

-- Ends a lease. Returns the link's priority, or nil if the worker no longer holds it.
local function unlease(worker, link, refund)
  local held = call('HGET', CRAWL .. 'held:' .. worker, link)
  if not held then return nil end
  call('HDEL', CRAWL .. 'held:' .. worker, link)
  call('HINCRBY', STATE, 'leased', -1)
  local priority, charged = struct.unpack('>dB', held)
  if refund and charged == 1 then charge(split(link), -1) end
  return priority
end

-- Puts a leased link back in its queue, adding one to the entry's counter at `position`, if any.
local function requeue(worker, link, refund, position, priority_factor)
  local priority = unlease(worker, link, refund)
  if not priority or link:sub(1, 8) == ROBOTS_KEY then return end
  if position then
    local bucket, id = bucket_of(link)
    local entry = call('HGET', CRAWL .. 'entries:' .. bucket, id)
    local raised = string.char(math.min(entry:byte(position) + 1, 255))
    call('HSET', CRAWL .. 'entries:' .. bucket, id, entry:sub(1, position - 1) .. raised .. entry:sub(position + 1))
  end
  rank(enqueue(link, priority * (priority_factor or 1)))
end

-- Ends a request. If it may have been sent, the host's delay runs from now.
local function free_slot(host, slot, sent)
  local taken = call('HGET', SHARED .. 'busy:' .. host, slot)
  call('HDEL', SHARED .. 'busy:' .. host, slot)
  if not sent then return end
  local times = { 'last', now } -- also for a request that Redis has forgotten or written off
  if taken then times[3], times[4] = 'next', now + select(2, struct.unpack('>dd', taken)) end
  call('HSET', SHARED .. 'clock:' .. host, unpack(times))
  call('PEXPIRE', SHARED .. 'clock:' .. host, DAY)
end

-- Why the crawl has nothing more to do, or false while it has.
local function ending()
  local state = call('HMGET', STATE, 'leased', 'halt', 'requests', 'max_pages', 'delay')
  if tonumber(state[1]) > 0 or call('EXISTS', ARGV[1] .. ':start_urls') == 1 then return false end
  local is_ready = call('EXISTS', READY, HUNGRY) > 0
  local due = tonumber(call('ZRANGE', WAITING, 0, 0, 'WITHSCORES')[2])
  if not is_ready and not due then return 'exhausted' end
  if tonumber(state[4]) > 0 and tonumber(state[3]) >= tonumber(state[4]) then return 'budget' end
  if state[2] then return 'halted' end
  if is_ready or due <= now + math.max(10 * 60000, 2 * state[5]) then return false end
  return due >= NEVER and 'site budget' or 'hosts unavailable'
end

-- Look up a batch of pages and enter them, so that no page can slip between another's lookup and its entry.
--
-- KEYS: state, numbers, records, buckets (see redis_index.py)
-- ARGV: pages per key, most candidates, a rare key's weight, the writer's id,
--       "1" to go on although the index is not marked complete;
--       then for each page the hash of its name, its keys, and its record
-- Returns false for an incomplete index, or else for each page: known and changed (0 or 1), then for each
-- candidate whether it is earlier (0 or 1) and its record.
local state, numbers, records, buckets = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local pages_per_key, most_candidates, rare_weight = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local writer, restoring = ARGV[4], ARGV[5] == "1"
local KEY, ENTRY, ENTRIES_PER_BUCKET = 6, 10, 16
local sub, find, pack, read = string.sub, string.find, struct.pack, struct.unpack

local saved = redis.call("HMGET", state, "complete", "pages", "entries", "round", "split")
if not saved[1] and not restoring then return false end
local pages, entries = tonumber(saved[2]) or 0, tonumber(saved[3]) or 0
-- Linear hashing: there are round + split buckets, and the first `split` of this round are already halved.
local round, split = tonumber(saved[4]) or 1, tonumber(saved[5]) or 0

-- Bucket numbers go to Redis as packed bytes: it would format a Lua number as a float, which is slow.
local function field(bucket) return pack("<I4", bucket) end

local function load(keys)
  local fields, contents = {}, {}
  for start = 1, #keys, KEY do
    local hash = read("<I4", keys, start)
    local bucket = hash % round
    if bucket < split then bucket = hash % (2 * round) end
    fields[#fields + 1] = field(bucket)
  end
  local found = redis.call("HMGET", buckets, unpack(fields))
  for place = 1, #fields do contents[fields[place]] = found[place] or "" end
  return fields, contents
end

local function remove(keys, number)
  local fields, contents = load(keys)
  for place, name in ipairs(fields) do
    local content = contents[name]
    local at = find(content, sub(keys, (place - 1) * KEY + 1, place * KEY) .. number, 1, true)
    if at and at % ENTRY == 1 then
      contents[name] = sub(content, 1, at - 1) .. sub(content, at + ENTRY)
      entries = entries - 1
      redis.call("HSET", buckets, name, contents[name])
    end
  end
end

-- Enter a page under its keys, and return the other pages there, those with most keys in common first.
local function enter(keys, number)
  local fields, contents = load(keys)
  local hits, others, writes = {}, {}, {}
  local own = read("<I4", number)
  for place = 1, #fields do
    local name, key = fields[place], sub(keys, (place - 1) * KEY + 1, place * KEY)
    local content, holders, entered = contents[name], {}, false
    local at = find(content, key, 1, true)
    while at do
      if at % ENTRY == 1 then holders[#holders + 1] = read("<I4", content, at + KEY) end
      at = find(content, key, at + 1, true)
    end
    for _, other in ipairs(holders) do
      if other == own then
        entered = true
      else
        if not hits[other] then others[#others + 1] = other end
        hits[other] = (hits[other] or 0) + (#holders < pages_per_key and rare_weight or 1)
      end
    end
    if not entered and #holders < pages_per_key then
      contents[name] = content .. key .. number
      writes[#writes + 1] = name
      writes[#writes + 1] = contents[name]
      entries = entries + 1
    end
    -- The first key is the digest. The first page that holds it stands for all its exact copies.
    if place == 1 and others[1] and others[1] < own then break end
  end
  if writes[1] then redis.call("HSET", buckets, unpack(writes)) end
  table.sort(others, function(a, b) return hits[a] > hits[b] or (hits[a] == hits[b] and a < b) end)
  return others
end

local function halve_next_bucket()
  local content = redis.call("HGET", buckets, field(split)) or ""
  local low, high = {}, {}
  for start = 1, #content, ENTRY do
    local half = read("<I4", content, start) % (2 * round) == split and low or high
    half[#half + 1] = sub(content, start, start + ENTRY - 1)
  end
  redis.call("HSET", buckets, field(split), table.concat(low), field(split + round), table.concat(high))
  split = split + 1
  if split == round then round, split = 2 * round, 0 end
end

local replies = {}
for argument = 6, #ARGV, 3 do
  local name, keys, rest = ARGV[argument], ARGV[argument + 1], ARGV[argument + 2]
  local number = redis.call("HGET", numbers, name)
  local reply = { number and 1 or 0, 0 }
  if number then
    local record = redis.call("HGET", records, number)
    local old_keys = record and read("Bc0", record, #writer + 1) or ""
    if old_keys ~= keys then -- the page has changed, and takes a new place in the order
      if old_keys ~= "" then remove(old_keys, number) end
      redis.call("HDEL", records, number)
      number, reply[2] = false, 1
    end
  end
  if not number then
    pages = pages + 1
    number = pack("<I4", pages)
    redis.call("HSET", numbers, name, number)
  end
  if keys ~= "" then
    redis.call("HSET", records, number, writer .. string.char(#keys) .. keys .. rest)
    local others = enter(keys, number)
    for place = 1, math.min(#others, most_candidates) do
      local record = redis.call("HGET", records, field(others[place]))
      if record then
        reply[#reply + 1] = others[place] < read("<I4", number) and 1 or 0
        reply[#reply + 1] = record
      end
    end
    while entries > (round + split) * ENTRIES_PER_BUCKET do halve_next_bucket() end
  end
  replies[#replies + 1] = reply
end
redis.call("HSET", state, "pages", pages, "entries", entries, "round", round, "split", split)
return replies

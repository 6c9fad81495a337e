-- Registers a crawl's bounds, reopens it if it had ended, and gives the hosts that it gave up on another chance.
-- Arguments: 'create', 'reopen' or 'configure' (only the bounds), revision, then field, value, ... of the state.
local purpose, revision = take(2)
for _, counter in ipairs({ 'requests', 'queued', 'leased', 'sequence' }) do call('HSETNX', STATE, counter, 0) end
call('HSETNX', STATE, 'begun', now)
if tonumber(revision) >= number(STATE, 'revision') then -- a worker may not have heard of the latest
  call('HSET', STATE, 'revision', revision)
  while cursor < #ARGV do call('HSET', STATE, take(2)) end
end
if purpose == 'configure' then return end
if purpose == 'create' then call('HSET', STATE, 'history', history(), 'whole_at', now) end
local status = call('HGET', STATE, 'status')
if status ~= 'paused' then call('HSET', STATE, 'status', 'running') end
call('HDEL', STATE, 'ending', 'failure', 'halt')
call('DEL', CRAWL .. 'private')
for _, origin in ipairs(call('ZRANGEBYSCORE', WAITING, now + 60000, '+inf')) do
  call('HDEL', SHARED .. 'health:' .. origin, 'failures', 'since', 'backoff')
  call('ZADD', WAITING, now, origin)
end

-- Registers a crawl's bounds, reopens it if it had ended, and gives the hosts that it gave up on another chance.
-- Arguments: field, value, ... of the state.
for _, counter in ipairs({ 'requests', 'queued', 'leased', 'sequence' }) do call('HSETNX', STATE, counter, 0) end
while cursor < #ARGV do call('HSET', STATE, take(2)) end
local status = call('HGET', STATE, 'status')
if status ~= 'paused' then call('HSET', STATE, 'status', 'running') end
call('HDEL', STATE, 'ending', 'failure', 'halt')
call('DEL', CRAWL .. 'private')
for _, origin in ipairs(call('ZRANGEBYSCORE', WAITING, now + 60000, '+inf')) do
  call('HDEL', SHARED .. 'health:' .. origin, 'failures', 'since', 'backoff')
  call('ZADD', WAITING, now, origin)
end

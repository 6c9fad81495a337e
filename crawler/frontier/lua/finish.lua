-- Ends a crawl in two steps, between which one worker lets the strategy have its last word.
-- Arguments: worker, ticket ('' to ask for one), failure. Returns the ticket, or 1 if the crawl has now ended.
local worker, ticket, failure = take(3)
local status, finisher, sequence, revision = unpack(call('HMGET', STATE, 'status', 'finisher', 'sequence', 'revision'))
if status ~= 'running' or not is_intact() then return false end
if finisher and finisher ~= worker and is_alive(finisher) then return false end
local reason, current = ending(), sequence .. ':' .. revision .. history() -- changes with any new link or option
if reason and ticket == '' then
  call('HSET', STATE, 'finisher', worker)
  return current
end
call('HDEL', STATE, 'finisher')
if not reason or ticket ~= current then return false end
call('HSET', STATE, 'status', 'ended', 'ending', reason, 'failure', failure)
return 1

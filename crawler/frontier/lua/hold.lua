-- Stops all leasing for a while. A script, because it must work when Redis is out of memory.
-- Arguments: reason, ms.
local reason, lifetime = take(2)
call('SET', SHORTAGE, reason, 'PX', lifetime)

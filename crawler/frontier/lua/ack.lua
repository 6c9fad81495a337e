-- Ends leases whose outcomes are durable, and adds the links found. A replay changes nothing.
-- Arguments: worker, count, then per lease: link, refund, content ('new', 'barren' or ''); then see offer.lua.
if call('EXISTS', STATE) == 0 then return {} end
local worker, count = take(2)
for _ = 1, tonumber(count) do
  local link, refund, content = take(3)
  if unlease(worker, link, refund == '1') then
    local host = host_of(split(link))
    if call('HEXISTS', SHARED .. 'busy:' .. host, worker .. link) == 1 then -- its release is late, or was lost
      free_slot(host, worker .. link, true)
    end
    local bucket, id = bucket_of(link)
    local entry = call('HGET', CRAWL .. 'entries:' .. bucket, id)
    call('HDEL', CRAWL .. 'entries:' .. bucket, id)
    if entry:byte(BARREN) > 0 and content == 'new' then
      call('HDEL', CRAWL .. 'barren', section_of(split(link), entry))
    elseif entry:byte(BARREN) > 0 and content == 'barren' then
      call('HINCRBY', CRAWL .. 'barren', section_of(split(link), entry), 1)
    end
  end
end
return offer()

-- Adds sites and named hosts to the crawl's scope, once each. Workers read on from where they stopped.
while cursor < #ARGV do
  local item = take(1)
  if call('SADD', CRAWL .. 'scope-set', item) == 1 then call('RPUSH', CRAWL .. 'scope', item) end
end

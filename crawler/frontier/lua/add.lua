-- Adds links. Arguments: see offer.lua.
if call('EXISTS', STATE) == 0 then return {} end
return offer()

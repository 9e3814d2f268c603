ALTER TABLE event_rules ADD COLUMN once INTEGER NOT NULL DEFAULT 0; -- it is for the next such event only
ALTER TABLE event_rules ADD COLUMN reminder INTEGER;                -- which such a rule has made

-- A notice that also goes wherever an ordinary reminder rings.
ALTER TABLE outbox ADD COLUMN pushed INTEGER NOT NULL DEFAULT 0;

-- A notice that is wanted goes out in a lapse too.
ALTER TABLE outbox ADD COLUMN wanted INTEGER NOT NULL DEFAULT 0;

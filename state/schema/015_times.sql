ALTER TABLE reminders ADD COLUMN leave INTEGER NOT NULL DEFAULT 0;  -- it is a time to leave
-- JSON: the months, days and seconds of after_done_seconds. Without it, that much time elapses.
ALTER TABLE reminders ADD COLUMN after_done TEXT;

ALTER TABLE reminders ADD COLUMN nag_seconds REAL;                        -- rings this often until answered
ALTER TABLE reminders ADD COLUMN nag_at_night INTEGER NOT NULL DEFAULT 0;
ALTER TABLE reminders ADD COLUMN expires_seconds REAL;                    -- passes this long after it is due
ALTER TABLE reminders ADD COLUMN after_done_seconds REAL;                 -- comes again this long after Done
ALTER TABLE reminders ADD COLUMN pauses TEXT NOT NULL DEFAULT '[]';       -- JSON: [start, end] pairs
ALTER TABLE reminders ADD COLUMN offered_at REAL;                         -- the offer to change or drop it

-- An occurrence can now also be skipped or passed, and a reminder passed.
ALTER TABLE occurrences ADD COLUMN ends_at REAL;                          -- when it passes
ALTER TABLE occurrences ADD COLUMN deadline_at REAL;                      -- what a lead leads up to
CREATE INDEX occurrences_due ON occurrences (reminder, due);
UPDATE occurrences SET deadline_at = due + (SELECT lead_seconds FROM reminders WHERE id = reminder)
WHERE status IN ('open', 'snoozed');
UPDATE occurrences SET ends_at = deadline_at WHERE status = 'open';
UPDATE reminders SET wake_at = min(coalesce(wake_at, 1e18), (
    SELECT min(ends_at) FROM occurrences WHERE reminder = reminders.id))
WHERE status = 'open' AND id IN (SELECT reminder FROM occurrences WHERE ends_at IS NOT NULL);

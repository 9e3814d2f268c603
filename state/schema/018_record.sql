-- What happened. An entry is one happening, and each correction or undo of it is a further row.
CREATE TABLE record (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    entry INTEGER NOT NULL,                   -- the id of the entry's first row; shown as h12
    replaces INTEGER,                         -- the row that this one corrects
    thing TEXT NOT NULL,                      -- such as r4, k2 or t7
    status TEXT NOT NULL,                     -- see state/changes/record.py
    at REAL NOT NULL,                         -- when it happened
    due REAL,                                 -- when it was planned for
    occurrence INTEGER,
    amount REAL,
    note TEXT NOT NULL DEFAULT '',
    zone TEXT NOT NULL DEFAULT '',            -- the person's zone then; empty where that is not known
    told_at REAL,                             -- when Strix was told, if it was
    told_by TEXT NOT NULL DEFAULT '',         -- button, word, command, agent
    written REAL                              -- when this row was added; null for those of older formats
);
CREATE UNIQUE INDEX record_replaces ON record (replaces) WHERE replaces IS NOT NULL;
CREATE INDEX record_entry ON record (entry);
CREATE INDEX record_time ON record (thing, at);
CREATE INDEX record_status ON record (thing, status, at);
CREATE INDEX record_amounts ON record (thing, status, entry, amount);
CREATE INDEX record_occurrence ON record (occurrence) WHERE occurrence IS NOT NULL;
CREATE INDEX record_due ON record (thing, due) WHERE due IS NOT NULL;
-- The note is left out, since `forget` must be able to take words out of it.
CREATE TRIGGER record_is_kept
BEFORE UPDATE OF id, entry, replaces, thing, status, at, due, occurrence, amount, told_at, told_by ON record
BEGIN SELECT RAISE(ABORT, 'A row of the record is never changed.'); END;

-- Format 14 also wrote "skipped" for a pause. A skip stands only if the next line of the reminder's history that
-- could explain it says "Skipped". A pause wrote its own line at once, under the deadline in the case of a lead.
UPDATE occurrences SET status = iif(rings, 'unanswered', 'moved'), answered_at = NULL
WHERE status = 'skipped' AND NOT coalesce((
    SELECT text LIKE 'Skipped%' FROM happenings
    WHERE subject IN ('r' || reminder, (SELECT 'r' || deadline FROM reminders WHERE reminders.id = reminder))
      AND at >= answered_at
      AND (subject = 'r' || reminder AND text LIKE 'Skipped the one due %'
           OR text LIKE 'Paused from %' AND at < answered_at + 1)
    ORDER BY happenings.id LIMIT 1), 0);

-- A new rule hid the ring that was waiting.
UPDATE occurrences SET status = 'unanswered', answered_at = NULL
WHERE status = 'moved' AND rings AND reminder IN (SELECT id FROM reminders WHERE repeats AND deadline IS NULL);

-- Older formats knew one time for a Done, which is when it was given, and neither the zone nor the way.
INSERT INTO record (id, entry, thing, status, at, due, occurrence, amount, told_at)
SELECT o.id, o.id, 'r' || o.reminder,
    iif(o.status = 'dropped' AND r.repeats, 'unanswered', o.status),
    iif(o.status = 'done', coalesce(o.answered_at, o.due), o.due), o.due, o.id,
    iif(o.status = 'done', 1, NULL),
    iif(o.status = 'dropped' AND r.repeats, NULL, o.answered_at)
FROM occurrences o JOIN reminders r ON r.id = o.reminder
WHERE o.status IN ('done', 'skipped', 'missed', 'unanswered', 'passed') OR o.status = 'dropped' AND o.rings;

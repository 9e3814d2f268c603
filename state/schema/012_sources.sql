-- What Strix reads again and again. A calendar's web address is a secret, so it is in .env and not here.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,                       -- calendar, watch: a module of activities/sources/kinds/
    name TEXT NOT NULL,
    address TEXT NOT NULL,                    -- a page, or a calendar's file; '' where it is a secret
    every REAL,                               -- seconds between polls; NULL follows calendar_minutes
    cursor TEXT NOT NULL DEFAULT '{}',        -- what the last good poll knew, to ask only for what is new
    checked_at REAL,
    read_at REAL,                             -- the last poll that succeeded
    failures INTEGER NOT NULL DEFAULT 0,      -- in a row
    trouble TEXT NOT NULL DEFAULT '',         -- why the last poll failed
    remark TEXT NOT NULL DEFAULT '',          -- what the last good poll had to leave out
    retry_at REAL NOT NULL DEFAULT 0,         -- scheduled polls are skipped until then
    warned_at REAL NOT NULL DEFAULT 0,        -- when the person was told that it fails
    created REAL NOT NULL
);

-- One row for each time that an event takes place.
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,     -- shown as e12
    calendar INTEGER NOT NULL,
    uid TEXT NOT NULL,
    instance TEXT NOT NULL,                   -- which time of a repeat; '' for a single event
    title TEXT NOT NULL,
    start REAL NOT NULL,
    "end" REAL NOT NULL,
    all_day INTEGER NOT NULL,
    place TEXT NOT NULL,
    busy INTEGER NOT NULL,
    cancelled INTEGER NOT NULL DEFAULT 0      -- kept only while a reminder is tied to it
);
CREATE INDEX events_identity ON events (calendar, uid, instance);
CREATE INDEX events_end ON events ("end", start) WHERE NOT cancelled;
CREATE INDEX events_start ON events (start) WHERE NOT cancelled;

CREATE TABLE event_ties (
    reminder INTEGER PRIMARY KEY,
    event INTEGER NOT NULL,
    seconds REAL NOT NULL,
    side TEXT NOT NULL,                       -- before (its start), after (its end)
    set_for REAL NOT NULL,                    -- the time that the tie last gave the reminder
    rule INTEGER,                             -- the rule that made it
    ended INTEGER NOT NULL DEFAULT 0,         -- it was closed with its event, and not by the person
    waits_since REAL                          -- it is due, and waits for a fresh read of the calendar
);
CREATE INDEX event_ties_event ON event_ties (event);

-- "25 minutes before every event with a place".
CREATE TABLE event_rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,     -- shown as c2
    text TEXT NOT NULL,
    seconds REAL NOT NULL,
    side TEXT NOT NULL,
    with_place INTEGER NOT NULL,
    words TEXT NOT NULL,                      -- that the title must have
    important INTEGER NOT NULL
);

CREATE TABLE cue_ties (reminder INTEGER PRIMARY KEY, cue TEXT NOT NULL);

CREATE TABLE watches (
    id INTEGER PRIMARY KEY,                   -- its source's; shown as w3
    part TEXT NOT NULL,
    condition TEXT NOT NULL,
    until REAL,
    once INTEGER NOT NULL,                    -- it ends with its first message
    changed_at REAL,                          -- when the person was last told of a change, or it was judged
    paced_until REAL NOT NULL DEFAULT 0,      -- when its allowance of messages is whole again
    reports INTEGER NOT NULL DEFAULT 0,
    judge TEXT,                               -- the run that weighs a change against the condition
    judged TEXT NOT NULL DEFAULT '',          -- that change
    page TEXT                                 -- what is remembered of its text
);

-- Messages that wait on the push server, to ring if Strix does not.
CREATE TABLE push_parked (
    sequence TEXT PRIMARY KEY,                -- ntfy's id of one notification
    topic TEXT NOT NULL,                      -- its fingerprint
    reminder INTEGER,                         -- null for the message that says that Strix is down
    due REAL NOT NULL,                        -- of the occurrence
    at REAL NOT NULL,                         -- when Strix itself rings it: `due`, or the end of a snooze
    rings_at REAL NOT NULL,                   -- when the server does
    content TEXT NOT NULL,                    -- a fingerprint of what it says
    status TEXT NOT NULL,                     -- unsure (a request has no known outcome), parked, rung
    parked_at REAL NOT NULL,
    message TEXT NOT NULL DEFAULT '',         -- the server's id
    expires REAL NOT NULL DEFAULT 0           -- when the server forgets it
);

-- Notifications that may be on the phone. The row is written first, so one that has not landed is in doubt.
CREATE TABLE push_shown (
    post TEXT NOT NULL,
    sequence TEXT NOT NULL,
    topic TEXT NOT NULL,
    reminder INTEGER,
    due REAL NOT NULL,
    token TEXT NOT NULL,                      -- of its first button, by which it is found on the server
    at REAL NOT NULL,
    landed INTEGER NOT NULL DEFAULT 0,
    cleared INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (post, sequence)
);
CREATE INDEX push_shown_uncleared ON push_shown (sequence) WHERE NOT cleared;

-- What each button does. A press takes its row away.
CREATE TABLE push_buttons (token TEXT PRIMARY KEY, line TEXT NOT NULL, created REAL NOT NULL) WITHOUT ROWID;

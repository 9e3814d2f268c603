-- An event that Strix made is a row of events whose calendar is 0. It is never deleted, only cancelled.

-- A calendar that is read, and perhaps written, by CalDAV.
CREATE TABLE caldav_calendars (
    id INTEGER PRIMARY KEY,                   -- its source's
    collection TEXT NOT NULL,                 -- a digest of its address, which is a secret
    writable INTEGER NOT NULL                 -- 0: only read. Otherwise the highest gets new events
);

-- The copy of one of Strix's events in such a calendar, and what is still to be written there.
CREATE TABLE event_copies (
    id INTEGER PRIMARY KEY,                   -- its event's
    calendar INTEGER NOT NULL,
    revision INTEGER NOT NULL DEFAULT 1,      -- counts the changes made in Strix
    written INTEGER NOT NULL DEFAULT 0,       -- the last revision that needs no more writing
    etag TEXT NOT NULL DEFAULT '',
    agreed TEXT NOT NULL DEFAULT '',          -- a digest of what the server last had; '' for nothing
    sending TEXT,                             -- a digest of a write whose outcome is not known
    sync_token TEXT NOT NULL DEFAULT '',      -- the collection's, from before that write
    changed_there REAL NOT NULL DEFAULT 0     -- when a change made in the calendar was last taken over
);

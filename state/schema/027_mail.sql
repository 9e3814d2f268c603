-- A hash of the identifying headers of each mail that was handled, so that no copy of it is handled again.
CREATE TABLE mails_seen (digest TEXT PRIMARY KEY) WITHOUT ROWID;

-- Only the mail with which something is still to be done: reading it, or telling the person that it was not read.
CREATE TABLE mails (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    mailbox INTEGER NOT NULL,                 -- its source
    validity TEXT NOT NULL,                   -- of the folder, for which the uid holds
    uid INTEGER NOT NULL,
    status TEXT NOT NULL,                     -- waiting, reading, bulk, wanted, unread
    sender TEXT NOT NULL,                     -- as it is shown
    address TEXT NOT NULL,                    -- of whoever wrote it; for a forward, the original
    title TEXT NOT NULL,
    written REAL NOT NULL,
    text TEXT NOT NULL,                       -- until the model has read it
    note TEXT NOT NULL,                       -- what could not be read, and why
    run TEXT,
    tries INTEGER NOT NULL DEFAULT 0,
    proposed INTEGER NOT NULL DEFAULT 0,      -- how many proposals the model has made of it
    retry_at REAL NOT NULL DEFAULT 0,
    told INTEGER NOT NULL DEFAULT 0,
    created REAL NOT NULL
);

-- Senders whose bulk mail the person wants read: an address, or a domain.
CREATE TABLE mail_senders (address TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE mail_proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,     -- shown as p3
    kind TEXT NOT NULL,                       -- event, task, reminder
    effect TEXT NOT NULL,                     -- add, change, cancel
    status TEXT NOT NULL,                     -- open, accepted, refused, outdated
    text TEXT NOT NULL,
    at REAL NOT NULL,                         -- its start, deadline or ring
    until REAL NOT NULL,
    all_day INTEGER NOT NULL,
    place TEXT NOT NULL,
    lead REAL NOT NULL,                       -- seconds before an event that its reminder rings; 0 for none
    quote TEXT NOT NULL,
    sender TEXT NOT NULL,
    address TEXT NOT NULL,
    written REAL NOT NULL,
    note TEXT NOT NULL,                       -- Strix's own remark
    series TEXT NOT NULL,                     -- shared by all versions of one invitation or booking
    sequence INTEGER NOT NULL,
    stated TEXT NOT NULL,                     -- JSON: what the sender said, before any change by the person
    thing TEXT NOT NULL,                      -- the id of what it made, or would change, such as e12
    was REAL,                                 -- the time that thing had when this was proposed
    told INTEGER NOT NULL DEFAULT 0,
    created REAL NOT NULL
);
CREATE INDEX mail_proposals_series ON mail_proposals (series);

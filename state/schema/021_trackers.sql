-- What is logged, and the stock, are entries of the record.
CREATE TABLE trackers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,     -- shown as k2
    text TEXT NOT NULL,                       -- its name
    status TEXT NOT NULL DEFAULT 'open',      -- open, ended
    reminders TEXT NOT NULL DEFAULT '[]',     -- JSON: the numbers of those whose Done logs it
    dose REAL NOT NULL DEFAULT 1,             -- the amount, where none is given
    gap_seconds REAL,
    most REAL,                                -- in 24 hours
    refill_seconds REAL,                      -- a refill comes this long before it runs out; null for never
    refill_of INTEGER,                        -- the newest entry of stock when a refill was raised or dropped
    refill_stock REAL,                        -- the stock when it was raised
    refill_dropped INTEGER NOT NULL DEFAULT 0,
    wake_at REAL,                             -- when to look whether a refill is due
    created REAL NOT NULL
);

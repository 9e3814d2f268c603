-- Things to do that have no time of their own. They are the person's record, and are never pruned.
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,     -- shown as t7
    text TEXT NOT NULL,
    first_step TEXT NOT NULL DEFAULT '',
    steps TEXT NOT NULL DEFAULT '',           -- those after the first, a line each
    minutes INTEGER,                          -- the person's own estimate
    energy TEXT NOT NULL DEFAULT '',          -- low, high
    project TEXT NOT NULL DEFAULT '',
    planned TEXT,                             -- YYYY-MM-DD
    due REAL,
    status TEXT NOT NULL DEFAULT 'open',      -- open, someday, done, dropped
    pressing_at REAL,                         -- from when its deadline puts it first
    raise_at REAL,                            -- when its deadline is next brought up
    hidden_until REAL,                        -- "not now"
    offered REAL,                             -- when a review last offered it
    spent REAL NOT NULL DEFAULT 0,            -- seconds in focus sessions
    session INTEGER,                          -- the focus session in which it was a stray thought
    created REAL NOT NULL,
    touched REAL NOT NULL
);
CREATE INDEX tasks_status ON tasks (status, touched);
CREATE INDEX tasks_raise ON tasks (raise_at) WHERE status = 'open' AND raise_at IS NOT NULL;
CREATE INDEX tasks_session ON tasks (session) WHERE session IS NOT NULL;

-- What the latest timed tasks and routine steps were thought to take, and took, in seconds.
CREATE TABLE timings (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,                       -- task, step
    subject TEXT NOT NULL UNIQUE,
    expected REAL NOT NULL,
    took REAL NOT NULL
);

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
CREATE INDEX tasks_touched ON tasks (touched);
CREATE INDEX tasks_text ON tasks (text COLLATE NOCASE);
CREATE INDEX tasks_raise ON tasks (raise_at) WHERE status IN ('open', 'someday') AND raise_at IS NOT NULL;
CREATE INDEX tasks_session ON tasks (session) WHERE session IS NOT NULL;

-- What the latest timed tasks and routine steps were thought to take, and took, in seconds.
CREATE TABLE timings (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,                       -- task, step
    subject TEXT NOT NULL UNIQUE,
    expected REAL NOT NULL,
    took REAL NOT NULL
);

-- Focus sessions and walks through a routine. One is on at a time. They are the person's record too.
CREATE TABLE day_sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,     -- shown as s3
    kind TEXT NOT NULL,                       -- focus, routine
    title TEXT NOT NULL,
    channel TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'running',   -- running, ringing, resting, rested; done, stopped, lapsed
    task INTEGER,
    steps TEXT NOT NULL DEFAULT '[]',         -- JSON: a routine's steps, as they were when it began
    position INTEGER NOT NULL DEFAULT 0,      -- the step of a routine, or the stretch of a focus
    seconds REAL,                             -- the length that a focus was asked for
    started REAL NOT NULL,
    step_started REAL NOT NULL,
    timed INTEGER NOT NULL DEFAULT 1,         -- they were there when this step began
    ends_at REAL,                             -- of this step, stretch or break
    check_at REAL,                            -- the middle of a focus; when a routine's rest stops fitting
    leave_by REAL,
    leave_for TEXT NOT NULL DEFAULT '',
    leave_rings INTEGER NOT NULL DEFAULT 0    -- a reminder will tell them to leave
);
CREATE INDEX day_sessions_on ON day_sessions (id) WHERE status NOT IN ('done', 'stopped', 'lapsed');

-- What starts by itself: the morning plan, the review and routines.
CREATE TABLE day_schedules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,                       -- plan, review, routine
    name TEXT NOT NULL,
    rule TEXT NOT NULL,
    leave_by TEXT NOT NULL DEFAULT '',
    since REAL NOT NULL,                      -- it next starts at the rule's first time after this
    UNIQUE (kind, name)
);

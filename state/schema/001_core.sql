-- Instants are Unix seconds. A released file is never edited: add the next number.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Workflows to start, signal or cancel; written in the transaction that gives the cause.
CREATE TABLE wakes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workflow TEXT NOT NULL,
    key TEXT NOT NULL,
    action TEXT NOT NULL
);

-- The conversation, both ways, on every channel.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id TEXT NOT NULL UNIQUE,
    channel TEXT NOT NULL,
    author TEXT NOT NULL,                     -- owner, strix
    kind TEXT NOT NULL DEFAULT 'message',     -- message, reaction, edit
    text TEXT NOT NULL,
    at REAL NOT NULL,
    remote_id TEXT,
    quoted TEXT NOT NULL DEFAULT '',
    attachments TEXT NOT NULL DEFAULT '[]',
    untrusted INTEGER NOT NULL DEFAULT 0,
    waiting INTEGER NOT NULL DEFAULT 0,       -- until a turn claims it
    run TEXT,                                 -- the turn that claimed or wrote it
    step INTEGER,                             -- the step whose prompt first held it
    rescued INTEGER NOT NULL DEFAULT 0,       -- it was read for a reminder without the model
    trace TEXT
);
CREATE INDEX messages_waiting ON messages (id) WHERE waiting;
CREATE INDEX messages_run ON messages (run);
CREATE INDEX messages_channel ON messages (channel, id);
CREATE INDEX messages_remote ON messages (remote_id) WHERE remote_id IS NOT NULL;

-- A row for each workflow that a person would call a run. The id is the workflow id.
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    workflow TEXT NOT NULL,
    kind TEXT NOT NULL,                       -- chat, perch, job, exec, followup, ...
    lane TEXT NOT NULL,                       -- conversation, background, or '' for neither
    channel TEXT NOT NULL,
    title TEXT NOT NULL,
    prompt TEXT NOT NULL DEFAULT '',
    asked INTEGER NOT NULL DEFAULT 1,         -- the person asked for what it sends
    source TEXT,                              -- the job or other row that started it
    status TEXT NOT NULL DEFAULT 'running',   -- running, completed, failed, cancelled
    outcome TEXT NOT NULL DEFAULT '',
    detail TEXT NOT NULL DEFAULT '',          -- why it failed, or what it waits for
    started REAL NOT NULL,
    ended REAL,
    attempt TEXT,                             -- the Temporal run that last worked on it
    stopped INTEGER NOT NULL DEFAULT 0,
    untrusted INTEGER NOT NULL DEFAULT 0,     -- it has read words that are not the owner's
    prefix TEXT,                              -- hash of its frozen model, tools and system prompt
    context TEXT,                             -- its frozen opening
    trace TEXT
);
CREATE INDEX runs_started ON runs (started);
CREATE INDEX runs_running ON runs (lane, started) WHERE status = 'running';

CREATE TABLE prefixes (hash TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE leases (lane TEXT PRIMARY KEY, run TEXT NOT NULL) WITHOUT ROWID;

-- The transcript: what each model call added, and what came back.
CREATE TABLE steps (
    run TEXT NOT NULL,
    step INTEGER NOT NULL,
    input TEXT NOT NULL,
    reply TEXT,
    stop_reason TEXT,
    summary TEXT,
    failures INTEGER NOT NULL DEFAULT 0,
    recovery TEXT NOT NULL DEFAULT '',        -- how the transcript is cut down from here on
    PRIMARY KEY (run, step)
);

-- A receipt for each tool call, made with the reply that asked for it. An approved call has the step -(its id).
CREATE TABLE receipts (
    run TEXT NOT NULL,
    step INTEGER NOT NULL,
    position INTEGER NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    status TEXT NOT NULL,                     -- planned, begun, ok, error, withheld, approval
    result TEXT,
    at REAL NOT NULL,
    PRIMARY KEY (run, step, position)
);

-- Steps that were entered and not left, which only a dead worker does.
CREATE TABLE entries (run TEXT NOT NULL, key TEXT NOT NULL, deaths INTEGER NOT NULL, PRIMARY KEY (run, key));

-- The version of each file and block that a turn last saw.
CREATE TABLE seen (run TEXT NOT NULL, path TEXT NOT NULL, version TEXT NOT NULL, PRIMARY KEY (run, path));

CREATE TABLE spend (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    run TEXT NOT NULL,
    kind TEXT NOT NULL,
    model TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,            -- neither read from the cache nor written to it
    output_tokens INTEGER NOT NULL,
    cache_read_tokens INTEGER NOT NULL,
    cache_write_tokens INTEGER NOT NULL,
    usd REAL NOT NULL
);
CREATE INDEX spend_at ON spend (at);
CREATE INDEX spend_run ON spend (run);

CREATE TABLE reminders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,     -- shown as r12
    text TEXT NOT NULL,
    rule TEXT NOT NULL,
    repeats INTEGER NOT NULL,
    important INTEGER NOT NULL,
    nudge INTEGER NOT NULL,
    asked INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'open',      -- open, done, dropped
    next_at REAL,                             -- its next occurrence
    wake_at REAL,                             -- the next occurrence, snooze or nudge
    deadline INTEGER,                         -- the reminder that this one leads up to
    lead_seconds REAL,
    key TEXT UNIQUE,
    message INTEGER,                          -- set without the model from this message
    run TEXT,
    created REAL NOT NULL
);
CREATE INDEX reminders_wake ON reminders (wake_at) WHERE status = 'open';
CREATE INDEX reminders_next ON reminders (next_at) WHERE status = 'open';
CREATE INDEX reminders_deadline ON reminders (deadline) WHERE deadline IS NOT NULL;
CREATE INDEX reminders_message ON reminders (message) WHERE message IS NOT NULL;
CREATE INDEX reminders_run ON reminders (run);

CREATE TABLE occurrences (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    reminder INTEGER NOT NULL,
    due REAL NOT NULL,
    status TEXT NOT NULL,                     -- open, snoozed, done, dropped, moved, missed, unanswered
    ring_at REAL,                             -- when a snooze ends
    rings INTEGER NOT NULL DEFAULT 0,
    snoozes INTEGER NOT NULL DEFAULT 0,
    nudges INTEGER NOT NULL DEFAULT 0,
    sent_at REAL,
    nudge_at REAL,
    answered_at REAL
);
CREATE INDEX occurrences_reminder ON occurrences (reminder, id);
CREATE INDEX occurrences_live ON occurrences (reminder) WHERE status IN ('open', 'snoozed');

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    prompt TEXT NOT NULL,
    rule TEXT NOT NULL,
    asked INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'open',      -- open, finished, removed
    removed_by_owner INTEGER NOT NULL DEFAULT 0,
    next_at REAL,
    run TEXT,
    created REAL NOT NULL
);

-- What happened to a reminder (r12) or a job (job:name), in plain words.
CREATE TABLE happenings (id INTEGER PRIMARY KEY, subject TEXT NOT NULL, at REAL NOT NULL, text TEXT NOT NULL);
CREATE INDEX happenings_subject ON happenings (subject, id);

-- Actions that were taken once, and what they answered.
CREATE TABLE acts (key TEXT PRIMARY KEY, answer TEXT NOT NULL, at REAL NOT NULL) WITHOUT ROWID;

-- Everything that Strix means to say.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    channel TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    extras TEXT NOT NULL DEFAULT '{}',
    important INTEGER NOT NULL DEFAULT 0,
    run TEXT,
    occurrence INTEGER,
    due REAL NOT NULL,
    status TEXT NOT NULL DEFAULT 'pending',   -- pending, claimed, sent, undelivered, withdrawn
    held TEXT NOT NULL DEFAULT '',            -- why it was held, if it ever was
    post TEXT,
    claimed_at REAL,
    trace TEXT
);
CREATE INDEX outbox_pending ON outbox (channel, id) WHERE status = 'pending';
CREATE INDEX outbox_run ON outbox (run);
CREATE INDEX outbox_post ON outbox (post);
CREATE INDEX outbox_occurrence ON outbox (occurrence) WHERE occurrence IS NOT NULL;
CREATE INDEX outbox_unasked ON outbox (claimed_at) WHERE kind = 'unasked';

-- What goes on a channel: one item of the outbox, or a digest of several.
CREATE TABLE posts (
    id TEXT NOT NULL UNIQUE,
    channel TEXT NOT NULL,
    body TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'sending',   -- sending, sent, undelivered
    error TEXT NOT NULL DEFAULT '',
    sent_at REAL
);
CREATE INDEX posts_sending ON posts (channel) WHERE status = 'sending';
CREATE TABLE remote_ids (remote_id TEXT PRIMARY KEY, post TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE approvals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,     -- shown as a3
    key TEXT NOT NULL UNIQUE,
    run TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    action TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'open',      -- open, approved, denied
    settled INTEGER NOT NULL DEFAULT 0,       -- the answer has been acted on
    created REAL NOT NULL,
    answered REAL
);

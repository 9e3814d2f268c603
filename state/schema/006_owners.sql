-- What a running run waits for: queued, model or budget. `detail` says it in words.
ALTER TABLE runs ADD COLUMN waiting TEXT NOT NULL DEFAULT '';
UPDATE runs SET waiting = CASE
    WHEN detail = 'Waiting for the run before it.' THEN 'queued'
    WHEN detail LIKE 'Waiting for budget.%' THEN 'budget'
    ELSE 'model' END
WHERE status = 'running' AND detail != '';

-- `receipts` holds tool calls. One that the owner approved names its approval, and belongs to no step's reply.
ALTER TABLE receipts ADD COLUMN approval INTEGER;
ALTER TABLE receipts ADD COLUMN withheld TEXT NOT NULL DEFAULT '';  -- why a reply was not sent: newer, repeated
UPDATE receipts SET approval = -step WHERE step < 0;

ALTER TABLE messages ADD COLUMN post TEXT;          -- the post that a message of ours went out as
ALTER TABLE messages ADD COLUMN sent_as TEXT;       -- and the kind of its first item
ALTER TABLE messages ADD COLUMN rescue_at REAL;     -- when code sets the reminder that it asks for
UPDATE messages SET post = substr(source_id, 6) WHERE author = 'strix' AND source_id GLOB 'post:*';
UPDATE messages SET sent_as = (SELECT kind FROM outbox WHERE outbox.post = messages.post ORDER BY id LIMIT 1)
WHERE post IS NOT NULL;
CREATE INDEX messages_rescue ON messages (rescue_at) WHERE rescue_at IS NOT NULL;

ALTER TABLE outbox ADD COLUMN step INTEGER;                          -- the step in which the model said it
ALTER TABLE outbox ADD COLUMN copy INTEGER NOT NULL DEFAULT 0;       -- of an item on another channel
ALTER TABLE outbox ADD COLUMN insistent INTEGER NOT NULL DEFAULT 0;  -- a nudge that passes quiet hours
ALTER TABLE outbox ADD COLUMN joins_until REAL;                      -- a receipt waits this long for its reply
ALTER TABLE outbox ADD COLUMN about TEXT NOT NULL DEFAULT '';        -- a later receipt about this replaces it
ALTER TABLE outbox ADD COLUMN gist TEXT NOT NULL DEFAULT '';         -- what stands for many such receipts
UPDATE outbox SET step = CAST(substr(key, length(run) + 6) AS INTEGER) WHERE key GLOB 'say/*';

ALTER TABLE posts ADD COLUMN stale INTEGER NOT NULL DEFAULT 0;       -- changes to its cards not yet shown
ALTER TABLE posts ADD COLUMN tries INTEGER NOT NULL DEFAULT 0;       -- that ended in an error of our own
CREATE INDEX posts_stale ON posts (channel) WHERE stale;

-- Takes the place of `remote_ids`: two channels may use the same id.
CREATE TABLE post_ids (
    channel TEXT NOT NULL,                    -- its name, such as discord
    remote_id TEXT NOT NULL,
    post TEXT NOT NULL,
    PRIMARY KEY (channel, remote_id)
) WITHOUT ROWID;
CREATE INDEX post_ids_post ON post_ids (post);
INSERT INTO post_ids SELECT 'discord', remote_id, post FROM remote_ids;

-- A thing with buttons, as it stands now on every post that carries it.
CREATE TABLE cards (
    subject TEXT PRIMARY KEY,                 -- such as o31, t7 or a3
    label TEXT NOT NULL,
    note TEXT NOT NULL DEFAULT '',
    text TEXT NOT NULL DEFAULT '',
    until REAL,
    buttons TEXT NOT NULL,                    -- JSON
    changed REAL NOT NULL
);
CREATE TABLE outbox_cards (item INTEGER NOT NULL, subject TEXT NOT NULL, UNIQUE (item, subject));
CREATE INDEX outbox_cards_subject ON outbox_cards (subject);

INSERT INTO cards (subject, label, buttons, changed)
SELECT 'o' || o.id, substr(r.text, 1, 80), json_array(
    json_object('label', 'Done', 'line', 'done o' || o.id, 'style', 'primary'),
    json_object('label', 'Snooze', 'line', 'snooze o' || o.id),
    json_object('label', 'Drop', 'line', 'drop o' || o.id)), o.due
FROM occurrences o JOIN reminders r ON r.id = o.reminder WHERE o.status IN ('open', 'snoozed');
INSERT INTO cards (subject, label, buttons, changed)
SELECT 'a' || id, substr(action, 1, 80), json_array(
    json_object('label', 'Approve', 'line', 'approve a' || id, 'style', 'primary', 'typed', json('false')),
    json_object('label', 'Deny', 'line', 'deny a' || id, 'typed', json('false'))), created
FROM approvals WHERE status = 'open';
INSERT INTO outbox_cards SELECT id, 'o' || occurrence FROM outbox WHERE occurrence IS NOT NULL;
INSERT INTO outbox_cards SELECT id, 'a' || substr(key, 10) FROM outbox WHERE key GLOB 'approval/*';

-- Each change that can be taken back. Those of one step of a turn share a batch, and are undone together.
CREATE TABLE undos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch INTEGER,                            -- shown as u12
    batch_key TEXT,
    about TEXT NOT NULL DEFAULT '',
    text TEXT NOT NULL DEFAULT '',
    made_by TEXT NOT NULL,                    -- button, word, command, agent
    at REAL NOT NULL,
    undone REAL
);
CREATE INDEX undos_batch ON undos (batch);
CREATE INDEX undos_batch_key ON undos (batch_key) WHERE batch_key IS NOT NULL;
CREATE TABLE undo_values (
    undo INTEGER NOT NULL,
    kind TEXT NOT NULL,
    thing INTEGER NOT NULL,
    old TEXT                                  -- JSON: the fields as they were; null if it was new
);
CREATE INDEX undo_values_undo ON undo_values (undo);
CREATE INDEX undo_values_thing ON undo_values (kind, thing);

ALTER TABLE happenings ADD COLUMN run TEXT;         -- the run that it started

-- Each Discord message of a post. The row is written before the send, so one that has not landed is in doubt.
CREATE TABLE discord_parts (
    post TEXT NOT NULL,
    part TEXT NOT NULL,
    channel INTEGER NOT NULL,
    after INTEGER NOT NULL,                   -- a message that was in the channel before the attempt
    fingerprint TEXT NOT NULL,                -- of its text and file name
    landed INTEGER NOT NULL DEFAULT 0,
    message INTEGER UNIQUE,                   -- null if it was deleted before we learned its id
    occurrences TEXT,                         -- JSON: the reminders that its controls still offer
    approval INTEGER,                         -- the approval that its controls still offer
    PRIMARY KEY (post, part)
);
CREATE INDEX discord_parts_offering ON discord_parts (message) WHERE occurrences IS NOT NULL OR approval IS NOT NULL;

-- The message up to which a channel has been read.
CREATE TABLE discord_cursors (channel INTEGER PRIMARY KEY, message INTEGER NOT NULL);

-- The owner's reactions. Discord gives them no ids, so each is named by how often it has been added.
CREATE TABLE discord_reactions (
    message INTEGER NOT NULL,
    emoji TEXT NOT NULL,
    times INTEGER NOT NULL,
    present INTEGER NOT NULL,
    PRIMARY KEY (message, emoji)
) WITHOUT ROWID;

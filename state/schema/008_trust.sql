-- Why outside words may be anywhere in this home. Nothing takes a row away: the words may have been copied.
CREATE TABLE exposures (cause TEXT PRIMARY KEY) WITHOUT ROWID;  -- turn, message, calendar, watch, import
INSERT INTO exposures SELECT 'turn' FROM runs WHERE untrusted LIMIT 1;
INSERT INTO exposures SELECT 'message' FROM messages WHERE untrusted LIMIT 1;

-- Triggers, so that no way of marking a turn, now or later, can forget to expose the home.
CREATE TRIGGER marked_run_exposes AFTER UPDATE OF untrusted ON runs WHEN new.untrusted
BEGIN INSERT INTO exposures VALUES ('turn') ON CONFLICT DO NOTHING; END;
CREATE TRIGGER new_marked_run_exposes AFTER INSERT ON runs WHEN new.untrusted
BEGIN INSERT INTO exposures VALUES ('turn') ON CONFLICT DO NOTHING; END;
CREATE TRIGGER marked_message_exposes AFTER INSERT ON messages WHEN new.untrusted
BEGIN INSERT INTO exposures VALUES ('message') ON CONFLICT DO NOTHING; END;

-- "Always allow": what an approval offers beyond its one call, and what the owner has granted.
CREATE TABLE allowance_offers (
    approval INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,                       -- host, tool
    name TEXT NOT NULL
);
CREATE TABLE allowances (kind TEXT NOT NULL, name TEXT NOT NULL, granted REAL NOT NULL, PRIMARY KEY (kind, name));

-- `url` is now an address as it was supplied, and `key` the same without differences of spelling.
-- Earlier rows held only the key, so each gets its usual spellings.
ALTER TABLE known_urls ADD COLUMN key TEXT;
INSERT OR IGNORE INTO known_urls (url, at, key)
SELECT column1 || url, at, url FROM known_urls,
    (VALUES ('https://'), ('https://www.'), ('http://'), ('http://www.'));
DELETE FROM known_urls WHERE key IS NULL;
CREATE INDEX known_urls_key ON known_urls (key);

ALTER TABLE commands ADD COLUMN interrupted INTEGER NOT NULL DEFAULT 0;  -- a restart ended it

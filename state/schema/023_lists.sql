-- Named lists, such as for shopping or packing. Their items never retire, and are never pruned.
CREATE TABLE lists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,     -- shown as l2
    title TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'open',      -- open, dropped
    created REAL NOT NULL,
    touched REAL NOT NULL
);
CREATE TABLE list_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,     -- shown as i14
    list INTEGER NOT NULL,
    text TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'open',      -- open, done, dropped
    by_guest INTEGER NOT NULL DEFAULT 0,      -- its words are not the owner's
    created REAL NOT NULL,
    touched REAL NOT NULL
);
CREATE INDEX list_items_list ON list_items (list, status);
-- The Discord users who can see, add to and tick a list.
CREATE TABLE list_guests (list INTEGER NOT NULL, guest INTEGER NOT NULL, PRIMARY KEY (list, guest)) WITHOUT ROWID;

ALTER TABLE tasks ADD COLUMN notes TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN imported TEXT NOT NULL DEFAULT '';  -- digests by which another import knows it

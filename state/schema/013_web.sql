-- Who may use the web app. Only hashes are kept, so a copy of the ledger lets nobody in.

-- Sign-in links that have not been used yet.
CREATE TABLE web_links (hash TEXT PRIMARY KEY, expires REAL NOT NULL) WITHOUT ROWID;

-- Browsers that are signed in.
CREATE TABLE web_devices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    created REAL NOT NULL
);

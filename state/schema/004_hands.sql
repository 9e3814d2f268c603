-- Addresses that a page or a search supplied, or that were fetched before: none can carry a note out.
CREATE TABLE known_urls (url TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;
CREATE INDEX known_urls_at ON known_urls (at);

-- The last step that the model wrote before its turn had read any outside words.
CREATE TABLE clean_steps (run TEXT PRIMARY KEY, step INTEGER NOT NULL) WITHOUT ROWID;

-- What a call was about to do to a file, so that a repeat after a crash can tell whether it did.
CREATE TABLE edits (key TEXT PRIMARY KEY, before TEXT NOT NULL, after TEXT NOT NULL) WITHOUT ROWID;

-- Commands that run in the background.
CREATE TABLE commands (
    run TEXT PRIMARY KEY,
    command TEXT NOT NULL,
    network INTEGER NOT NULL,
    consented INTEGER NOT NULL,               -- it may run without a sandbox
    begun INTEGER NOT NULL DEFAULT 0,         -- set before it starts, so it never starts twice
    report TEXT
);

-- What each MCP server offered last; a server that is down keeps its place in the prompt.
CREATE TABLE mcp_servers (
    name TEXT PRIMARY KEY,
    config TEXT NOT NULL,                     -- a hash
    tools TEXT NOT NULL,
    problem TEXT NOT NULL,
    checked REAL NOT NULL
);

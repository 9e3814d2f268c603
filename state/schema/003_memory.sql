-- The last readable text of each block: what is used while its file is corrupt.
CREATE TABLE blocks (label TEXT PRIMARY KEY, value TEXT NOT NULL);

-- What a Letta server and the block's file last agreed on: the base of a three-way sync.
CREATE TABLE letta_blocks (
    server TEXT NOT NULL,
    label TEXT NOT NULL,
    id TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (server, label)
);

-- Journal entries, events and commits that were written, so that a retry writes none twice.
CREATE TABLE logged (key TEXT PRIMARY KEY) WITHOUT ROWID;

-- Each file, block and job that `strix import` brought in, and a digest of it as it then was.
CREATE TABLE imported (key TEXT PRIMARY KEY, digest TEXT NOT NULL) WITHOUT ROWID;

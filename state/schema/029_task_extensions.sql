-- The seconds by which this round's deadline was put back. Later rounds do not get them.
ALTER TABLE tasks ADD COLUMN extension REAL NOT NULL DEFAULT 0;

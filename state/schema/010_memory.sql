ALTER TABLE logged ADD COLUMN at REAL;        -- so that it can be pruned
UPDATE logged SET at = CAST(strftime('%s', 'now') AS REAL);

-- Each week and month that was condensed, or found empty. The notes themselves are files in state/summaries/.
CREATE TABLE summaries (
    first_day TEXT NOT NULL,                  -- YYYY-MM-DD
    length TEXT NOT NULL,                     -- week, month
    run TEXT,                                 -- the turn that writes its note; none if nothing happened
    sources TEXT NOT NULL DEFAULT '[]',       -- JSON: the paths that it was made from
    tries INTEGER NOT NULL DEFAULT 0,
    settled INTEGER NOT NULL DEFAULT 0,
    tried_at REAL NOT NULL,
    PRIMARY KEY (first_day, length)
) WITHOUT ROWID;

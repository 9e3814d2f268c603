-- Changes to Strix's own code. Only the newest has a work tree.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL UNIQUE,                 -- the run that prepares it
    title TEXT NOT NULL,
    branch TEXT NOT NULL,
    base_branch TEXT,
    base TEXT,                                -- the commit it starts from, once it is prepared
    pushed TEXT,                              -- the last commit that passed and was pushed
    python TEXT,                              -- of the environment that checks it
    url TEXT,
    discarded INTEGER NOT NULL DEFAULT 0
);

-- Each try at a pull request. The commit is fixed first, so what is checked is what is pushed.
CREATE TABLE proposals (
    key TEXT PRIMARY KEY,
    change INTEGER NOT NULL,
    revision TEXT NOT NULL,
    notes TEXT NOT NULL,
    passed TEXT,                              -- the checks, once all have passed
    run TEXT UNIQUE                           -- none while it waits for approval
);

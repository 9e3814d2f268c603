ALTER TABLE undos ADD COLUMN zone TEXT NOT NULL DEFAULT ''; -- the person's zone when the change was made
ALTER TABLE undos ADD COLUMN final INTEGER NOT NULL DEFAULT 0; -- it cannot be taken back

-- A receipt is a line for the person, and a command is something that they can give.
ALTER TABLE receipts RENAME TO tool_calls;
ALTER TABLE commands RENAME TO background_shells;

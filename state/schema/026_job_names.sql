-- A job's name is fit for a file and a workflow's id. This is the name as it was typed, where that differs.
ALTER TABLE jobs ADD COLUMN typed_name TEXT NOT NULL DEFAULT '';

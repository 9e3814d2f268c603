-- A home that has used push is asked before its ordinary reminders go to the push server too.
INSERT INTO meta SELECT 'ntfy_consent_missing', 'true' FROM meta WHERE key = 'ntfy_cover';

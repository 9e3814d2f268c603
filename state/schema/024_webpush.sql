-- Browsers that ring with the web app closed.
CREATE TABLE webpush_subscriptions (
    device INTEGER PRIMARY KEY,               -- of web_devices
    endpoint TEXT NOT NULL UNIQUE,            -- its address at the browser's push service
    p256dh TEXT NOT NULL,                     -- with `auth`, what a push is encrypted for
    auth TEXT NOT NULL,
    important_only INTEGER NOT NULL DEFAULT 0
);

-- However a device is signed out, it gets no more of the owner's words.
CREATE TRIGGER webpush_sign_out AFTER DELETE ON web_devices BEGIN
    DELETE FROM webpush_subscriptions WHERE device = old.id;
END;

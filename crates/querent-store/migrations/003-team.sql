-- Accounts.

-- Sharing.

-- Uploads and hosts.

-- Usage, traces and the audit log.

-- Turns in flight. A replica renews `seen_at` while it runs one.
CREATE TABLE live_turns (
    answer_id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    is_cancelled BIGINT NOT NULL
);

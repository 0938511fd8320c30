-- Accounts.
-- `issuer` and `subject` are set for a person who was made on first sight.
CREATE TABLE users (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    is_admin BIGINT NOT NULL,
    group_names TEXT NOT NULL,
    attributes TEXT NOT NULL,
    daily_tokens BIGINT,
    daily_cost TEXT NOT NULL,
    password_hash TEXT,
    issuer TEXT,
    subject TEXT,
    created_at BIGINT NOT NULL,
    UNIQUE (issuer, subject)
);

CREATE TABLE api_keys (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    hash TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    prefix TEXT NOT NULL,
    is_open_webui BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    used_at BIGINT
);
CREATE INDEX api_keys_by_owner ON api_keys (owner);

CREATE TABLE sessions (
    hash TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_owner ON sessions (owner);

-- By the digest of the name that was tried.
CREATE TABLE sign_in_attempts (
    digest TEXT NOT NULL PRIMARY KEY,
    attempts BIGINT NOT NULL,
    ends_at BIGINT NOT NULL
);

CREATE TABLE removed_users (
    id TEXT NOT NULL PRIMARY KEY,
    removed_at BIGINT NOT NULL
);

-- Sharing. A grantee is `everyone`, `group:NAME` or `user:ID`. A share with a user has that user as
-- its `owner`, so that it goes when they do.
CREATE TABLE shares (
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    grantee TEXT NOT NULL,
    owner TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (source_id, grantee)
);
CREATE INDEX shares_by_grantee ON shares (grantee);

CREATE TABLE policies (
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    group_name TEXT NOT NULL,
    owner TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (source_id, group_name)
);

-- A copy of a fact or a lesson, as it was when its owner offered it. It has the original's id.
CREATE TABLE publications (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    is_published BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX publications_by_source ON publications (source_id);

-- A turn whose answer was marked wrong, until one of its source's managers settles it.
CREATE TABLE disputes (
    turn_id TEXT NOT NULL PRIMARY KEY REFERENCES turns (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    source_id TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX disputes_by_source ON disputes (source_id, created_at);

-- Uploads and hosts.

-- An upload has no source until all its chunks are there.
CREATE TABLE uploads (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    source_id TEXT REFERENCES sources (id) ON DELETE CASCADE,
    bytes BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX uploads_by_owner ON uploads (owner);
CREATE INDEX uploads_by_source ON uploads (source_id);

CREATE TABLE upload_chunks (
    upload_id TEXT NOT NULL REFERENCES uploads (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    file BIGINT NOT NULL,
    position BIGINT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (upload_id, file, position)
);

-- One row at most, which belongs to nobody.
CREATE TABLE allowed_hosts (
    id BIGINT PRIMARY KEY,
    rules TEXT NOT NULL
);

-- Usage, traces and the audit log.

-- `day` counts from 1970, in UTC. `cost` is in billionths, and leaves out the unpriced calls.
CREATE TABLE daily_usage (
    owner TEXT NOT NULL,
    day BIGINT NOT NULL,
    login TEXT NOT NULL,
    turns BIGINT NOT NULL,
    model_calls BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    cached_input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    estimated_calls BIGINT NOT NULL,
    unpriced_calls BIGINT NOT NULL,
    cost BIGINT NOT NULL,
    PRIMARY KEY (owner, day)
);

CREATE TABLE traces (
    answer_id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    login TEXT NOT NULL,
    source_id TEXT REFERENCES sources (id) ON DELETE CASCADE,
    turn_id TEXT,
    outcome TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX traces_by_owner ON traces (owner, answer_id);
CREATE INDEX traces_by_source ON traces (source_id);
CREATE INDEX traces_by_age ON traces (created_at);

-- It outlives users and sources, so it has no `owner` and no reference. `latency` is in microseconds.
CREATE TABLE audit_log (
    id TEXT NOT NULL PRIMARY KEY,
    created_at BIGINT NOT NULL,
    actor TEXT,
    actor_id TEXT,
    address TEXT,
    protocol TEXT NOT NULL,
    action TEXT NOT NULL,
    outcome TEXT NOT NULL,
    latency BIGINT NOT NULL,
    source TEXT,
    target TEXT,
    status BIGINT,
    request_id TEXT,
    answer_id TEXT,
    statement TEXT
);
CREATE INDEX audit_by_actor ON audit_log (actor, id);
CREATE INDEX audit_by_age ON audit_log (created_at);

-- Answers from before there was any expiry were saved for good.
ALTER TABLE turns ADD COLUMN will_expire BIGINT NOT NULL DEFAULT 1;
UPDATE turns SET will_expire = 0;
CREATE INDEX expiring_turns ON turns (created_at) WHERE will_expire = 1 AND answer_id IS NOT NULL;

-- Turns in flight. A replica renews `seen_at` while it runs one.
CREATE TABLE live_turns (
    answer_id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    is_cancelled BIGINT NOT NULL
);

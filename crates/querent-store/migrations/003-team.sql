-- Accounts.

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

-- Usage, traces and the audit log.

-- Turns in flight. A replica renews `seen_at` while it runs one.
CREATE TABLE live_turns (
    answer_id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    is_cancelled BIGINT NOT NULL
);

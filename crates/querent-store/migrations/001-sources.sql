CREATE TABLE store_migrations (
    version BIGINT PRIMARY KEY,
    applied_at BIGINT NOT NULL
);

CREATE TABLE sources (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    -- Folded by Querent, because the engines disagree about case outside ASCII.
    folded_name TEXT NOT NULL,
    shown_location TEXT NOT NULL,
    engine TEXT NOT NULL,
    description TEXT NOT NULL,
    options TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (owner, folded_name)
);

-- A secret has the id of the record that it belongs to.
CREATE TABLE secrets (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    source_id TEXT REFERENCES sources (id) ON DELETE CASCADE,
    key_id TEXT NOT NULL,
    sealed TEXT NOT NULL
);
CREATE INDEX secrets_by_source ON secrets (source_id);

CREATE TABLE source_schemas (
    source_id TEXT NOT NULL PRIMARY KEY REFERENCES sources (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    outline TEXT NOT NULL,
    read_at BIGINT NOT NULL
);

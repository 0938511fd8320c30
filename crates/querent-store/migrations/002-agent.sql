-- An unregistered source has no secret. Its name is its location.
ALTER TABLE sources ADD COLUMN is_registered BIGINT NOT NULL DEFAULT 1;
ALTER TABLE sources ADD COLUMN knowledge_version BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sources ADD COLUMN vector_version BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sources ADD COLUMN vector_model TEXT;

-- A `digest` stands in an index for text that may be too long for one.
CREATE TABLE conversations (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    turns BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (owner, digest)
);
CREATE INDEX conversations_by_source ON conversations (source_id, updated_at);

-- The answer is last, because SQLite reads through a row to reach a column.
CREATE TABLE turns (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    source_id TEXT NOT NULL,
    conversation_id TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    position BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    answer_id TEXT UNIQUE,
    question TEXT NOT NULL,
    request TEXT NOT NULL,
    verdict TEXT,
    trail TEXT,
    answer TEXT,
    UNIQUE (conversation_id, position)
);
CREATE INDEX unfinished_turns ON turns (source_id, created_at) WHERE answer_id IS NULL;

CREATE TABLE checkpoints (
    turn_id TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    sequence BIGINT NOT NULL,
    owner TEXT NOT NULL,
    reply TEXT NOT NULL,
    PRIMARY KEY (turn_id, sequence)
);

CREATE TABLE knowledge (
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    digest TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    origin TEXT,
    base TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (source_id, digest)
);

CREATE TABLE memories (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    source_id TEXT REFERENCES sources (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    text TEXT NOT NULL,
    is_approved BIGINT NOT NULL,
    proposed_by TEXT,
    created_at BIGINT NOT NULL,
    UNIQUE (owner, digest)
);
CREATE INDEX memories_by_source ON memories (source_id);

CREATE TABLE lessons (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    key TEXT NOT NULL,
    text TEXT NOT NULL,
    questions TEXT NOT NULL,
    body TEXT NOT NULL,
    learned BIGINT NOT NULL,
    helped BIGINT NOT NULL,
    harmed BIGINT NOT NULL,
    is_retired BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (source_id, owner, digest)
);

-- The answers behind a lesson's counts: `counted_as` is learned, helped or harmed.
CREATE TABLE lesson_answers (
    lesson_id TEXT NOT NULL REFERENCES lessons (id) ON DELETE CASCADE,
    answer_id TEXT NOT NULL,
    counted_as TEXT NOT NULL,
    owner TEXT NOT NULL,
    PRIMARY KEY (lesson_id, answer_id, counted_as)
);

-- A row has its text until it has its vector.
CREATE TABLE vectors (
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    hash TEXT NOT NULL,
    position BIGINT NOT NULL,
    text TEXT,
    vector BYTEA,
    PRIMARY KEY (source_id, hash)
);
CREATE INDEX pending_vectors ON vectors (source_id, position) WHERE vector IS NULL;

-- While a job is running, `run_at` is when its lease ends.
CREATE TABLE jobs (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    digest TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    state TEXT NOT NULL,
    lease TEXT,
    runs_again BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    last_error TEXT,
    run_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    payload TEXT NOT NULL,
    UNIQUE (source_id, digest)
);
CREATE INDEX due_jobs ON jobs (run_at) WHERE state <> 'dead';

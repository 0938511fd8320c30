-- A store of format 2, under the key 1111…11. Never edit it: users have stores like it.
CREATE TABLE store_migrations (
    version BIGINT PRIMARY KEY,
    applied_at BIGINT NOT NULL
);
CREATE TABLE sources (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    shown_location TEXT NOT NULL,
    engine TEXT NOT NULL,
    description TEXT NOT NULL,
    options TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    is_registered BIGINT NOT NULL DEFAULT 1,
    knowledge_version BIGINT NOT NULL DEFAULT 0,
    vector_version BIGINT NOT NULL DEFAULT 0,
    vector_model TEXT,
    UNIQUE (owner, folded_name)
);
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
CREATE TABLE lesson_answers (
    lesson_id TEXT NOT NULL REFERENCES lessons (id) ON DELETE CASCADE,
    answer_id TEXT NOT NULL,
    counted_as TEXT NOT NULL,
    owner TEXT NOT NULL,
    PRIMARY KEY (lesson_id, answer_id, counted_as)
);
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

INSERT INTO store_migrations VALUES (1, 1767225600000000), (2, 1767225600000000);
INSERT INTO sources VALUES (
    '019b0000-0000-7000-8000-000000000001', 'ann', 'Café', 'café', 'postgres://ann@db/shop',
    'postgres', 'The shop.', '{"tables":["sale"]}', 1767225600000001, 1767312000000002,
    1, 0, 0, NULL
);
INSERT INTO secrets VALUES (
    '019b0000-0000-7000-8000-000000000001', 'ann', '019b0000-0000-7000-8000-000000000001',
    '927df0b900db7602',
    '000102030405060708090a0b0c0d0e0f1011121314151617eb75a106855e3924d3074c5d066710a9c21b2baa770008e1926f77adbb7b66f468cf4eb09d8545142cdec7ee20e4c3c4'
);
INSERT INTO source_schemas VALUES (
    '019b0000-0000-7000-8000-000000000001', 'ann', '{"sale":["id","total"]}', 1767398400000003
);
INSERT INTO sources VALUES (
    's2', 'ann', '/data/till.csv', 'UNNAMED e5b33d723c094ab16256d1b737088de7', '/data/till.csv',
    'sqlite', '', '{}', 1767484800000004, 1767484800000004, 0, 3, 7, 'mini'
);
INSERT INTO conversations VALUES (
    'c1', 'ann', 's2', 'd618fb157a4b382e92fcd4a830c5fa8a', 'monday', 'How many?', 2, 30,
    1767484800000004, 1767484800000004
);
INSERT INTO turns VALUES (
    't1', 'ann', 's2', 'c1', 1, 20, 1767484800000004, 'a1', 'How many?', '{"hint":null}',
    '"right"', '{"sql":"SELECT 1"}', '{"rows":[[1]]}'
), (
    't2', 'ann', 's2', 'c1', 2, 10, 1767484800000004, NULL, 'Only 2024', '{}', NULL, NULL, NULL
);
INSERT INTO checkpoints VALUES ('t2', 0, 'ann', '"SELECT 2"');
INSERT INTO knowledge VALUES (
    's2', 'ann', 1767484800000004, '05d7f171c52f8ec5c35a98cc9d4a388e', 'term', 'net',
    'terms.yaml', 'b1', '{"definition":"Less refunds."}'
);
INSERT INTO memories VALUES (
    'm1', 'ann', NULL, '50e17812b4a55030c5ad519f828cb676', 'Amounts in EUR', 1, NULL,
    1767484800000004
), (
    'm2', 'ann', 's2', 'c67a9931eaab2a7c8545d021362c8121', 'Totals include tax', 0, 'local',
    1767484800000004
);
INSERT INTO lessons VALUES (
    'l1', 'ann', 's2', '268ad70eb5bc4737a2ae28162cbca301', 'paid', 'Count paid sales.',
    '["How many?"]', '{}', 1, 1, 0, 0, 1767484800000004, 1767484800000004
);
INSERT INTO lesson_answers VALUES ('l1', 'a1', 'learned', 'ann'), ('l1', 'a2', 'helped', 'ann');
-- The engines have no way in common to write bytes: SQLite reads X'616263' for this.
INSERT INTO vectors VALUES ('s2', 'ann', 'h1', 1, NULL, CAST('abc' AS BYTEA));
INSERT INTO vectors VALUES ('s2', 'ann', 'h2', 2, 'till.total', NULL);
INSERT INTO jobs VALUES (
    'j1', 'ann', 's2', '2d7c8e54bde4037f24bde6b5d83804c0', 'reflect', 'a1', 'waiting', NULL, 0, 2,
    'no model', 1767484800000004, 1767484800000004, '{"answer":"a1"}'
);

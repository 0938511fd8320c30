-- A store of format 1, under the key 1111…11. Never edit it: users have stores like it.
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

INSERT INTO store_migrations VALUES (1, 1767225600000000);
INSERT INTO sources VALUES (
    '019b0000-0000-7000-8000-000000000001', 'ann', 'Café', 'café', 'postgres://ann@db/shop',
    'postgres', 'The shop.', '{"tables":["sale"]}', 1767225600000001, 1767312000000002
);
INSERT INTO secrets VALUES (
    '019b0000-0000-7000-8000-000000000001', 'ann', '019b0000-0000-7000-8000-000000000001',
    '927df0b900db7602',
    '000102030405060708090a0b0c0d0e0f1011121314151617eb75a106855e3924d3074c5d066710a9c21b2baa770008e1926f77adbb7b66f468cf4eb09d8545142cdec7ee20e4c3c4'
);
INSERT INTO source_schemas VALUES (
    '019b0000-0000-7000-8000-000000000001', 'ann', '{"sale":["id","total"]}', 1767398400000003
);

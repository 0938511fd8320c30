-- A store of format 3, under the key 1111…11. Never edit it: users have stores like it.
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
INSERT INTO vectors VALUES ('s2', 'ann', 'h1', 1, NULL, CAST('abc' AS BYTEA));
INSERT INTO vectors VALUES ('s2', 'ann', 'h2', 2, 'till.total', NULL);
INSERT INTO jobs VALUES (
    'j1', 'ann', 's2', '2d7c8e54bde4037f24bde6b5d83804c0', 'reflect', 'a1', 'waiting', NULL, 0, 2,
    'no model', 1767484800000004, 1767484800000004, '{"answer":"a1"}'
);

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
CREATE TABLE sign_in_attempts (
    digest TEXT NOT NULL PRIMARY KEY,
    attempts BIGINT NOT NULL,
    ends_at BIGINT NOT NULL
);
CREATE TABLE removed_users (
    id TEXT NOT NULL PRIMARY KEY,
    removed_at BIGINT NOT NULL
);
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
CREATE TABLE publications (
    id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    source_id TEXT NOT NULL REFERENCES sources (id) ON DELETE CASCADE,
    is_published BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX publications_by_source ON publications (source_id);
CREATE TABLE disputes (
    turn_id TEXT NOT NULL PRIMARY KEY REFERENCES turns (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    source_id TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX disputes_by_source ON disputes (source_id, created_at);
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
CREATE TABLE allowed_hosts (
    id BIGINT PRIMARY KEY,
    rules TEXT NOT NULL
);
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
ALTER TABLE turns ADD COLUMN will_expire BIGINT NOT NULL DEFAULT 1;
UPDATE turns SET will_expire = 0;
CREATE INDEX expiring_turns ON turns (created_at) WHERE will_expire = 1 AND answer_id IS NOT NULL;
CREATE TABLE live_turns (
    answer_id TEXT NOT NULL PRIMARY KEY,
    owner TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    is_cancelled BIGINT NOT NULL
);

INSERT INTO store_migrations VALUES (3, 1767225600000000);
INSERT INTO sources VALUES('01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','till','till','upload:01a2b1ea-5b3f-7636-bd0c-18c702426ece','sqlite','','{"import":{"date_order":null,"decimal_mark":null,"separator":null,"encoding":null,"header_row":null},"had_parameters":false,"origin":{"upload":{"id":"01a2b1ea-5b3f-7636-bd0c-18c702426ece","files":[{"name":"sale.csv","bytes":25}]}}}',1798281255893296,1798281255893296,1,1,0,NULL);
INSERT INTO secrets VALUES('01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8','927df0b900db7602','32210f3184877d4cf28b5c1821480a3fcb67ee853c3281298cf8384c9806d5f8bc1019d103463f51acdbf179d92bdad65a6344524d1c976ec1819065c767dcf8cf04522e983e2a8faa5f3832c3080aceff2eef');
INSERT INTO source_schemas VALUES('01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','[{"name":"sale","is_view":false,"comment":null,"columns":[{"name":"town","type":"TEXT","comment":null},{"name":"total","type":"INTEGER","comment":null}]}]',1798281255928612);
INSERT INTO conversations VALUES('01a2b1ea-5f73-708b-8706-c344162e8516','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8','a7937b64b8caa58f03721bb6bacf5c78','first','What tables are there?',1,0,1798281256819725,1798281256900049);
INSERT INTO turns VALUES('01a2b1ea-5f74-746a-9605-187020fe1c85','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8','01a2b1ea-5f73-708b-8706-c344162e8516',1,0,1798281256819725,'01a2b1ea-5edb-72ef-ba82-0df4727ffe4a','What tables are there?','{"only_draft":false}',NULL,'{"question":"What tables are there?","standalone":"What tables are there?","is_follow_up":false,"sql":null,"awaited":"question","choices":[],"lessons":[]}','{"id":"01a2b1ea-5edb-72ef-ba82-0df4727ffe4a","conversation":"first","status":"answered","model":null,"verified":false,"follow_up":false,"sql":null,"columns":[{"name":"table","type":"text"},{"name":"kind","type":"text"},{"name":"columns","type":"integer"},{"name":"description","type":"text"}],"rows":[["sale","table",2,null]],"truncated":false,"ran":false,"summary":"The database has 1 table: sale.","filters":[],"assumptions":[],"findings":[],"confidence":"high","citations":[],"attempts":[],"usage":{"model_calls":0,"input_tokens":0,"cached_input_tokens":0,"output_tokens":0},"timings_ms":{"total":194.613,"catalog":132.473}}',1);
INSERT INTO memories VALUES('01a2b1ea-606c-7644-845c-3b5423bf9562','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8','a9dd665c047e10e6ff1392dda88b37c5','Totals include tax.',1,NULL,1798281257068734);
INSERT INTO users VALUES('01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','dee','dee',1,'[]','{}',NULL,'null','$argon2id$v=19$m=19456,t=2,p=1$7yqOXAmxnbbQAbYEmSZLsQ$cRXSfp5rEzpxmMbKBma6oe2uXVQ1fCDA/iPpGCKMP/k',NULL,NULL,1798281251787253);
INSERT INTO users VALUES('01a2b1ea-4fea-7608-a4b9-328782092c66','eli','eli',0,'["sales"]','{"town":["Lima"]}',500,'null',NULL,NULL,NULL,1798281252842537);
INSERT INTO api_keys VALUES('01a2b1ea-50e9-760d-b27c-2356c0765b69','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','a1e7ea42d55566f9604e964b629294a51b6e7d87df7c9e57ae4452d883de2738','','qk_480bf2',0,1798281253093141,NULL,1798281255720742);
INSERT INTO api_keys VALUES('01a2b1ea-52e0-7295-96e9-3b3328f5e499','01a2b1ea-4fea-7608-a4b9-328782092c66','75f42ed6a04ab9294f855ce3c70aa92633ff6175fd24a81cb5f922118c108f24','','qk_25102d',0,1798281253591674,NULL,NULL);
INSERT INTO shares VALUES('01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8','group:sales','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975',1798281256184998);
INSERT INTO policies VALUES('01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8','sales','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975',1798281256442057,'{"hidden_tables":[],"granted_views":[],"tables":{"sale":{"hidden_columns":[],"masked_columns":{},"row_filter":"town = :town"}}}');
INSERT INTO publications VALUES('01a2b1ea-606c-7644-845c-3b5423bf9562','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8',1,1798281257277960,'{"text":"Totals include tax.","questions":[],"advice":null}');
INSERT INTO uploads VALUES('01a2b1ea-5b3f-7636-bd0c-18c702426ece','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8',25,1798281255743632);
INSERT INTO upload_chunks VALUES('01a2b1ea-5b3f-7636-bd0c-18c702426ece','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975',0,0,CAST('town,total
Lima,5
Oslo,7
' AS BYTEA));
INSERT INTO allowed_hosts VALUES(1,'["db.example:5432"]');
INSERT INTO daily_usage VALUES('01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975',20813,'dee',1,0,0,0,0,0,0,0);
INSERT INTO traces VALUES('01a2b1ea-5edb-72ef-ba82-0df4727ffe4a','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','dee','01a2b1ea-5bd5-7573-b201-dfb5a83a4dc8','01a2b1ea-5f74-746a-9605-187020fe1c85','answered',1798281256667303,'{"id":"01a2b1ea-5edb-72ef-ba82-0df4727ffe4a","user":"dee","source":"till","protocol":"rest","outcome":"answered","started_at":"2026-12-26T10:34:16.667303033Z","duration_ms":247.096,"usage":{"model_calls":0,"input_tokens":0,"cached_input_tokens":0,"output_tokens":0,"estimated_calls":0,"cost":0.0},"spans":[{"id":1,"parent":0,"kind":"stage","name":"open","start_ms":0.025,"duration_ms":1.024,"outcome":"ok"},{"id":2,"parent":0,"kind":"stage","name":"queue","start_ms":19.41,"duration_ms":0.028,"outcome":"ok"},{"id":3,"parent":0,"kind":"stage","name":"catalog","start_ms":19.485,"duration_ms":132.487,"outcome":"ok"},{"id":4,"parent":0,"kind":"stage","name":"begin","start_ms":151.989,"duration_ms":36.4,"outcome":"ok"},{"id":5,"parent":0,"kind":"stage","name":"save","start_ms":214.095,"duration_ms":32.899,"outcome":"ok"}],"omitted_spans":0}');
INSERT INTO audit_log VALUES('01a2b1ea-5c1c-7375-9a90-8a98971cb18a',1798281255738881,'dee','01a2b1ea-4bc9-75d0-9dcc-6d0459b4f975','127.0.0.1','rest','upload','ok',209480,'till',NULL,NULL,'01a2b1ea-5b1a-731e-bc0f-9ce71bc0bfbe',NULL,NULL);

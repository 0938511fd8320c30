CREATE TABLE artist (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  country TEXT
);
CREATE TABLE genre (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE
);
CREATE TABLE album (
  id INTEGER PRIMARY KEY,
  artist_id INTEGER NOT NULL REFERENCES artist (id),
  title TEXT NOT NULL,
  release_year INTEGER NOT NULL
);
CREATE TABLE track (
  id INTEGER PRIMARY KEY,
  album_id INTEGER NOT NULL REFERENCES album (id),
  genre_id INTEGER NOT NULL REFERENCES genre (id),
  title TEXT NOT NULL,
  composer TEXT,
  seconds INTEGER NOT NULL,
  price REAL NOT NULL
);
CREATE TABLE playlist (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL
);
CREATE TABLE playlist_track (
  playlist_id INTEGER NOT NULL REFERENCES playlist (id),
  track_id INTEGER NOT NULL REFERENCES track (id),
  PRIMARY KEY (playlist_id, track_id)
);
CREATE TABLE employee (
  id INTEGER PRIMARY KEY,
  first_name TEXT NOT NULL,
  last_name TEXT NOT NULL,
  title TEXT NOT NULL,
  manager_id INTEGER REFERENCES employee (id),
  hired_on DATE NOT NULL
);
CREATE TABLE customer (
  id INTEGER PRIMARY KEY,
  first_name TEXT NOT NULL,
  last_name TEXT NOT NULL,
  company TEXT,
  email TEXT NOT NULL UNIQUE,
  city TEXT NOT NULL,
  country TEXT NOT NULL,
  support_rep_id INTEGER REFERENCES employee (id),
  joined_on DATE NOT NULL
);
CREATE TABLE invoice (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customer (id),
  issued_at DATETIME NOT NULL,
  status TEXT NOT NULL,
  total REAL NOT NULL
);
CREATE TABLE invoice_line (
  id INTEGER PRIMARY KEY,
  invoice_id INTEGER NOT NULL REFERENCES invoice (id),
  track_id INTEGER NOT NULL REFERENCES track (id),
  unit_price REAL NOT NULL,
  quantity INTEGER NOT NULL
);
CREATE TABLE refund (
  id INTEGER PRIMARY KEY,
  invoice_id INTEGER NOT NULL REFERENCES invoice (id),
  refunded_at DATETIME NOT NULL,
  amount REAL NOT NULL,
  reason TEXT
);
CREATE INDEX album_by_artist ON album (artist_id);
CREATE INDEX track_by_album ON track (album_id);
CREATE INDEX invoice_by_customer ON invoice (customer_id);
CREATE INDEX line_by_invoice ON invoice_line (invoice_id);
CREATE INDEX line_by_track ON invoice_line (track_id);

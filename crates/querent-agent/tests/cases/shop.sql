-- A small shop with the faults of real data. `review` declares no key to its parent.
CREATE TABLE staff (id INTEGER PRIMARY KEY, name TEXT NOT NULL, manager_id INTEGER REFERENCES staff (id));
INSERT INTO staff VALUES (1, 'Mara', NULL), (2, 'Odin', 1), (3, 'Pia', 1);

CREATE TABLE customer (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, country TEXT, company TEXT,
  points TEXT, newsletter TEXT, born TEXT, nickname TEXT COLLATE NOCASE, rep_id INTEGER REFERENCES staff (id)
);
INSERT INTO customer VALUES
  (1, 'John Smith', 'Austin', 'USA', NULL, '9', 'yes', '31/01/1990', 'Jack', 2),
  (2, 'Ana Costa', 'São Paulo', 'Brazil', 'Verde', '120', 'no', '02/03/1985', NULL, 2),
  (3, 'Elsa Berg', 'Lund', 'Sweden', NULL, '35', 'yes', '15/07/2001', NULL, 3),
  (4, 'Nils Ek', 'Lund', 'Sweden ', 'Alfa', '', 'no', '20/12/1979', NULL, 3),
  (5, 'Rui Lima', 'Recife', 'Brazil', NULL, '70', 'no', '09/09/1995', NULL, 2);

CREATE TABLE category (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO category VALUES (1, 'Tea'), (2, 'Coffee/Espresso'), (3, 'Iced Tea'), (4, 'Cups');

CREATE TABLE product (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL, category_id INTEGER NOT NULL REFERENCES category (id),
  price REAL NOT NULL, grams INTEGER NOT NULL
);
INSERT INTO product VALUES
  (1, 'Sencha', 1, 4.5, 250), (2, 'Assam', 1, 3.0, 1500), (3, 'Mocha', 2, 9.0, 500), (4, 'Peach', 3, 9.0, 330);

CREATE TABLE invoice (
  id INTEGER PRIMARY KEY, customer_id INTEGER NOT NULL REFERENCES customer (id),
  issued_at DATETIME NOT NULL, status TEXT NOT NULL, total REAL NOT NULL
);
INSERT INTO invoice VALUES
  (1, 1, '2024-11-05 10:00:00', 'paid', 12.0), (2, 1, '2025-01-10 09:30:00', 'paid', 16.5),
  (3, 2, '2025-02-28 18:00:00', 'void', 9.0), (4, 3, '2025-03-31 12:00:00', 'paid', 21.0),
  (5, 2, '2025-04-02 08:00:00', 'paid', 3.0);

CREATE TABLE invoice_line (
  id INTEGER PRIMARY KEY, invoice_id INTEGER NOT NULL REFERENCES invoice (id),
  product_id INTEGER NOT NULL REFERENCES product (id), quantity INTEGER NOT NULL
);
INSERT INTO invoice_line VALUES
  (1, 1, 1, 2), (2, 1, 2, 1), (3, 2, 1, 1), (4, 2, 2, 1), (5, 2, 3, 1), (6, 3, 3, 1), (7, 4, 3, 2),
  (8, 4, 2, 1), (9, 5, 2, 1);

CREATE TABLE review (id INTEGER PRIMARY KEY, product_id INTEGER, stars INTEGER);
INSERT INTO review VALUES (1, 1, 5), (2, 1, 3), (3, 3, 4);

CREATE TABLE depot (id INTEGER PRIMARY KEY, full_name TEXT, ship_city TEXT, owner_id INTEGER REFERENCES customer (id));
INSERT INTO depot VALUES (1, 'North', 'Oslo', 1);

CREATE TABLE duty (weekday TEXT, staff_id INTEGER REFERENCES staff (id));
INSERT INTO duty VALUES ('Monday', 1), ('Wednesday', 2), ('Saturday', 2);

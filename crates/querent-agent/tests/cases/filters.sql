-- A query on shop.sql, and then its filters. It is SQLite's unless it starts with another dialect.

SELECT name FROM customer

SELECT name FROM customer WHERE country = 'Brazil' AND city <> 'São Paulo' AND 1 = 1
-- customer country is Brazil
-- customer city is not São Paulo

SELECT c.name FROM customer c, invoice i WHERE i.customer_id = c.id AND 10 < i.total AND i.status = "paid"
-- invoice total is more than 10
-- invoice status is paid

SELECT name FROM customer WHERE country = 'Brazil' OR country = 'USA' OR (city = 'Lund' AND company IS NULL)
-- (customer country is Brazil or USA) or (customer city is Lund and customer company has no value)

SELECT name FROM customer WHERE NOT (country IN ('Brazil', 'USA') OR company IS NOT NULL) AND NOT city = 'not here'
-- not ((customer country is Brazil or USA) or customer company has a value)
-- customer city is not "not here"

SELECT name FROM product WHERE price BETWEEN 3 AND 9.5 AND grams NOT BETWEEN 1 AND 2 AND price * grams <= 100
-- product price is from 3 to 9.5
-- not (product grams is from 1 to 2)
-- product price × product grams is at most 100

SELECT id FROM customer WHERE name LIKE 'A%' AND name NOT LIKE '%x%' AND city LIKE '%nd' AND city LIKE 'L_n%' AND LOWER(country) = 'brazil'
-- customer name starts with "A"
-- customer name does not contain "x"
-- customer city ends with "nd"
-- customer city fits the pattern "L_n%"
-- customer country is brazil (in any case)

SELECT id FROM customer WHERE name LIKE '%5!%%' ESCAPE '!' AND name NOT LIKE 'a!_!!%' ESCAPE '!' AND city LIKE '%0!%' ESCAPE '!'
-- customer name contains "5%"
-- not (customer name starts with "a_!")
-- customer city ends with "0%"

SELECT id FROM customer WHERE company = NULL AND city NOT IN ('Lund', NULL) AND LOWER(country) = 'Brazil' AND name GLOB 'A*'
-- `company = NULL`
-- `city NOT IN ('Lund', NULL)`
-- `LOWER(country)` is Brazil
-- `name GLOB 'A*'`

SELECT id FROM invoice WHERE issued_at >= '2024-01-01' AND status = 'paid' AND issued_at < '2025-01-01'
-- invoice issued at is in 2024
-- invoice status is paid

SELECT id FROM invoice WHERE strftime('%Y', issued_at) = '2024' OR issued_at LIKE '2025-02%' OR date(issued_at) = '2025-03-31'
-- invoice issued at is in 2024 or invoice issued at is in February 2025 or invoice issued at is 2025-03-31

SELECT id FROM invoice WHERE CAST(strftime('%Y', issued_at) AS INTEGER) > 2023 AND substr(issued_at, 1, 7) <= '2025-03'
-- invoice issued at is from 2024-01-01 to 2025-03-31

SELECT id FROM invoice WHERE strftime('%Y', issued_at) = 2024 AND strftime('%m', issued_at) IN ('01', '02')
-- `strftime('%Y', issued_at) = 2024`
-- month of invoice issued at is 01 or 02

SELECT id FROM invoice WHERE issued_at BETWEEN '2024-01-01' AND '2024-12-31'
-- invoice issued at is from 2024-01-01 to 2024-12-30

SELECT id FROM customer WHERE born >= '2000-01-01' AND born < '2001-01-01'
-- customer born is at least 2000-01-01
-- customer born is less than 2001-01-01

postgres: SELECT id FROM invoice WHERE EXTRACT(YEAR FROM issued_at) = 2024 AND date_trunc('month', issued_at) <> DATE '2024-03-01' AND status ILIKE '%aid%'
-- invoice issued at is in 2024
-- not (invoice issued at is in March 2024)
-- invoice status contains "aid" (in any case)

postgres: SELECT id FROM invoice WHERE issued_at <= '2024-12-31' AND issued_at > CURRENT_DATE - INTERVAL '7 days'
-- invoice issued at is no later than 2024-12-31 00:00
-- invoice issued at is after `CURRENT_DATE - INTERVAL '7 days'`

mysql: SELECT id FROM invoice WHERE YEAR(issued_at) BETWEEN 2023 AND 2024
-- invoice issued at is from 2023-01-01 to 2024-12-31

SELECT name FROM customer c WHERE NOT EXISTS (SELECT 1 FROM invoice i WHERE i.customer_id = c.id)
-- customer has no invoice

SELECT name FROM customer WHERE id NOT IN (SELECT customer_id FROM invoice WHERE status = 'void')
-- customer has no invoice where invoice status is void

SELECT c.name FROM customer c LEFT JOIN invoice i ON i.customer_id = c.id AND i.total > 10 WHERE i.id IS NULL
-- customer has no invoice where invoice total is more than 10

SELECT c.name FROM staff s LEFT JOIN customer c ON c.rep_id = s.id AND c.city = 'Lund' WHERE c.company IS NULL
-- customer is joined only where customer city is Lund
-- customer company has no value

SELECT c.name FROM customer c JOIN invoice i ON i.customer_id = c.id AND i.status = 'paid' JOIN depot d ON d.ship_city = c.city
-- invoice status is paid
-- depot ship city is customer city

SELECT e.name FROM staff e JOIN staff m ON m.id = e.manager_id WHERE m.name = 'Mara'
-- staff (manager) name is Mara

SELECT name FROM staff WHERE id NOT IN (SELECT manager_id FROM staff)
-- staff id is not among the values of staff manager id

SELECT c.name FROM customer c JOIN invoice i ON i.customer_id = c.id GROUP BY c.id HAVING COUNT(*) > 3 AND SUM(i.total) >= 20
-- more than 3 invoices
-- sum of invoice total is at least 20

SELECT c.name FROM customer c JOIN invoice i ON i.customer_id = c.id JOIN depot d ON d.owner_id = c.id GROUP BY c.id HAVING COUNT(*) > 3 AND COUNT(DISTINCT i.id) = 1
-- more than 3 rows
-- exactly 1 invoice

SELECT customer_id, SUM(total) AS total FROM invoice GROUP BY 1 ORDER BY 2 DESC LIMIT 5
-- top 5 by total

SELECT name FROM product ORDER BY name LIMIT 2 OFFSET 1
-- first 2 by product name, after skipping 1

mssql: SELECT TOP 3 name FROM product ORDER BY price
-- bottom 3 by product price

postgres: SELECT DISTINCT ON (category_id) name FROM product ORDER BY category_id, price FETCH FIRST 2 ROWS WITH TIES
-- `DISTINCT ON (category_id)`
-- `ORDER BY category_id, price FETCH FIRST 2 ROWS WITH TIES`

SELECT name FROM (SELECT name, RANK() OVER (PARTITION BY category_id ORDER BY price DESC) AS r FROM product WHERE grams > 1) WHERE r <= 2
-- product grams is more than 1
-- top 2 by product price, for each product category id, with ties

SELECT name FROM product p WHERE price > (SELECT AVG(price) FROM product q WHERE q.category_id = p.category_id)
-- product price is more than average product (q) price (where product category id is the same)

SELECT name FROM customer WHERE id IN (SELECT customer_id FROM invoice GROUP BY customer_id HAVING COUNT(*) > 1)
-- customer id is among the values of invoice customer id (where number of invoices is more than 1)

WITH paid AS (SELECT * FROM invoice WHERE status = 'paid'), unused AS (SELECT * FROM staff WHERE id = 1) SELECT id FROM paid WHERE total > 5 LIMIT 3
-- invoice status is paid
-- invoice total is more than 5
-- at most 3 rows

WITH a AS (SELECT SUM(total) AS s FROM invoice WHERE status = 'paid'), b AS (SELECT SUM(total) AS s FROM invoice WHERE status = 'void') SELECT a.s FROM a, b WHERE a.s > b.s
-- in a: invoice status is paid
-- in b: invoice status is void
-- sum of invoice total (a) is more than sum of invoice total (b)

WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT i FROM n
-- in part 2 of the query: i is less than 5

SELECT name FROM staff UNION SELECT name FROM customer WHERE city = 'Lund' ORDER BY 1 LIMIT 2
-- in part 2 of the query: customer city is Lund
-- first 2 by name

SELECT name FROM customer WHERE city = 'Lund' EXCEPT SELECT c.name FROM customer c JOIN invoice i ON i.customer_id = c.id
-- customer city is Lund
-- customer name is not among the values of customer name (where there is a matching invoice)

SELECT id FROM customer INTERSECT SELECT customer_id FROM invoice WHERE total > 20
-- customer has at least one invoice where invoice total is more than 20

SELECT SUM(CASE WHEN status = 'paid' THEN total END) / (SELECT SUM(total) FROM invoice WHERE total > 0) FROM invoice
-- within a calculation: invoice status is paid
-- within a calculation: invoice total is more than 0

duckdb: SELECT name FROM customer c ANTI JOIN invoice i ON i.customer_id = c.id
-- `ANTI JOIN invoice i ON i.customer_id = c.id`

duckdb: SELECT name FROM customer WHERE name ^@ 'A'
-- `SELECT name FROM customer WHERE name ^@ 'A'`

SELECT c.name FROM customer c JOIN depot d ON d.owner_id = c.id GROUP BY c.id HAVING COUNT(*) > 1
-- more than 1 depot

SELECT name FROM customer c WHERE NOT EXISTS (SELECT 1 FROM invoice i WHERE i.id = c.id)
-- there is no invoice where invoice id is customer id

SELECT name FROM customer ORDER BY company IS NULL, company LIMIT 1
-- `ORDER BY company IS NULL, company LIMIT 1`

-- Model-labelled cases on shop.sql, separated by blank lines. Each starts with its code, or
-- `clean`, and perhaps a question. A second query is one whose rows the mend must give; without
-- one, nothing may be mended. Today is 2025-03-12.

-- unknown-table
SELECT customers.name FROM customers
SELECT name FROM customer

-- unknown-table
SELECT name FROM supplier

-- unknown-column
SELECT customer_name FROM customer
SELECT name FROM customer

-- unknown-column
SELECT i.country, i.total FROM invoice i JOIN customer c ON c.id = i.customer_id
SELECT c.country, i.total FROM invoice i JOIN customer c ON c.id = i.customer_id

-- unknown-column
SELECT id, city FROM invoice
SELECT i.id, c.city FROM invoice i JOIN customer c ON c.id = i.customer_id

-- unknown-column
SELECT "contry" FROM customer
SELECT country FROM customer

-- unknown-column
SELECT SUM(l.quantity) FROM invoice_line l JOIN category c ON c.id = l.category_id WHERE c.name = 'Tea'
SELECT 7

-- unknown-column
SELECT margin FROM invoice

-- unknown-column: customers with no invoice
SELECT name FROM customer WHERE status IS NULL

-- unknown-column
SELECT i.id FROM invoice i JOIN customer c ON c.id = i.customer_id WHERE i.ship_to = c.city

-- unknown-column
SELECT name FROM depot

-- ambiguous-column
SELECT product_id, COUNT(DISTINCT stars) FROM review r JOIN invoice_line l ON l.product_id = r.product_id GROUP BY r.product_id
SELECT product_id, COUNT(DISTINCT stars) FROM review GROUP BY product_id

-- ambiguous-column
SELECT name FROM product JOIN category ON category.id = category_id

-- accidental-correlation
SELECT total FROM invoice WHERE customer_id IN (SELECT customer_id FROM customer WHERE city = 'Austin')
SELECT total FROM invoice WHERE customer_id = 1

-- value-not-found
SELECT COUNT(*) FROM customer WHERE country = 'United States'
SELECT 1

-- value-not-found
WITH c AS (SELECT city AS town FROM customer) SELECT COUNT(*) FROM c WHERE town IN ("sao paulo", 'Lund')
SELECT 3

-- value-not-found
SELECT COUNT(*) FROM customer WHERE country = 'Recife'
SELECT 1

-- value-not-found
SELECT name FROM product WHERE category_id = 'coffee'
SELECT 'Mocha'

-- value-not-found
SELECT COUNT(*) FROM customer WHERE newsletter = 1
SELECT 2

-- value-not-found: the city of Jon Smith
SELECT city FROM customer WHERE name = 'Jon Smith'

-- value-not-found
SELECT COUNT(*) FROM depot WHERE ship_city = 'Recife'

-- value-not-found
SELECT COUNT(*) FROM customer WHERE city = 'BR'

-- value-variants
SELECT COUNT(*) FROM customer WHERE country = 'Sweden'
SELECT 2

-- value-variants
SELECT country, COUNT(*) FROM customer GROUP BY country

-- loose-pattern: products of the category tea
SELECT p.name FROM product p JOIN category c ON c.id = p.category_id WHERE c.name LIKE '%tea%'

-- date-mismatch
SELECT SUM(total) FROM invoice WHERE issued_at BETWEEN '2025-01-01' AND '2025-03-31'
SELECT 46.5

-- date-mismatch
SELECT id FROM invoice WHERE issued_at = '2025-02-28'
SELECT 3

-- date-mismatch: invoices since 1 march 2025
SELECT COUNT(*) FROM invoice WHERE issued_at >= '03/01/2025'
SELECT 2

-- date-mismatch
SELECT COUNT(*) FROM invoice WHERE issued_at >= '03/01/2025'

-- date-mismatch
SELECT COUNT(*) FROM invoice WHERE strftime('%Y', issued_at) = 2025
SELECT 4

-- date-mismatch
SELECT COUNT(*) FROM invoice WHERE issued_at = 2024
SELECT 1

-- date-mismatch
SELECT name FROM customer ORDER BY born

-- date-mismatch
SELECT COUNT(*) FROM invoice WHERE issued_at >= 'March 1, 2025'
SELECT 2

-- date-mismatch
SELECT COUNT(*) FROM invoice WHERE issued_at >= 20250301
SELECT 2

-- date-mismatch
SELECT COUNT(*) FROM invoice WHERE issued_at BETWEEN 2025-03-01 AND 2025-03-31
SELECT 1

-- date-mismatch
SELECT COUNT(*) FROM invoice WHERE date(issued_at) = '2025/02/28' OR strftime('%Y-%m', issued_at) = '2025-1'
SELECT 2

-- date-mismatch
SELECT COUNT(*) FROM invoice WHERE issued_at LIKE '03/%/2025'

-- numbers-as-text
SELECT name FROM customer ORDER BY points DESC LIMIT 1
SELECT 'Ana Costa'

-- numbers-as-text
SELECT COUNT(*) FROM customer WHERE points > 50
SELECT 2

-- contradiction: customers in Brazil and the USA combined
SELECT COUNT(*) FROM customer WHERE country = 'Brazil' AND country = 'USA'
SELECT 3

-- contradiction
SELECT COUNT(*) FROM customer WHERE country = 'Brazil' AND country = 'USA'

-- contradiction
SELECT COUNT(*) FROM product WHERE grams BETWEEN 600 AND 300
SELECT 2

-- contradiction: ids of customers with both paid and void invoices
SELECT customer_id FROM invoice WHERE status = 'paid' AND status = 'void'
SELECT 2

-- contradiction
SELECT id FROM customer WHERE company IS NULL AND company = 'Alfa'

-- contradiction
SELECT id FROM invoice WHERE status = 'paid' AND status NOT IN ('paid', 'void')

-- always-true
SELECT COUNT(*) FROM customer WHERE city <> 'Lund' OR city <> 'Austin'
SELECT 2

-- or-precedence
SELECT id FROM invoice WHERE status = 'void' OR status = 'paid' AND total > 10

-- or-precedence: paid or void invoices over 10
SELECT id FROM invoice WHERE total > 10 AND status = 'paid' OR status = 'void'
SELECT id FROM invoice WHERE total > 10

-- join-off-key
SELECT s.name, SUM(i.total) FROM staff s JOIN invoice i ON i.customer_id = s.id GROUP BY s.id
SELECT 'Odin', 40.5 UNION SELECT 'Pia', 21.0

-- join-off-key
SELECT p.name, r.stars FROM product p LEFT JOIN review r ON r.id = p.id
SELECT p.name, r.stars FROM product p LEFT JOIN review r ON r.product_id = p.id

-- join-off-key
SELECT name FROM customer WHERE id IN (SELECT id FROM invoice WHERE status = 'void')
SELECT 'Ana Costa'

-- join-off-key
SELECT c.name FROM category c JOIN invoice i ON i.customer_id = c.id

-- cartesian-join
SELECT COUNT(*) FROM product p, category c WHERE c.name = 'Tea'
SELECT 2

-- cartesian-join
SELECT SUM(i.total) FROM customer c JOIN invoice i ON i.customer_id = i.customer_id WHERE c.city = 'Austin'
SELECT 28.5

-- fan-out
SELECT SUM(i.total) FROM invoice i JOIN invoice_line l ON l.invoice_id = i.id
SELECT SUM(total) FROM invoice

-- fan-out
SELECT i.status, SUM(i.total), SUM(l.quantity), AVG(l.quantity), COUNT(l.id) FROM invoice i LEFT JOIN invoice_line l ON l.invoice_id = i.id GROUP BY i.status
SELECT 'paid', 52.5, 10, 1.25, 8 UNION SELECT 'void', 9.0, 1, 1.0, 1

-- fan-out
WITH x AS (SELECT i.total AS amount FROM invoice i JOIN invoice_line l ON l.invoice_id = i.id WHERE l.product_id < 3) SELECT SUM(amount) FROM x
SELECT 52.5

-- fan-out: how many customers have an invoice
SELECT COUNT(*) FROM customer c JOIN invoice i ON i.customer_id = c.id
SELECT 3

-- fan-out
SELECT p.category_id, SUM(i.total) FROM invoice i JOIN invoice_line l ON l.invoice_id = i.id JOIN product p ON p.id = l.product_id GROUP BY p.category_id

-- fan-out
SELECT SUM(p.price * p.grams) FROM product p JOIN review r ON r.product_id = p.id
SELECT 5625.0

-- fan-out: the average price over all invoice lines
SELECT AVG(p.price) FROM invoice_line l JOIN product p ON p.id = l.product_id

-- fan-out: the country with the most customers who have an invoice
SELECT c.country, COUNT(*) FROM customer c JOIN invoice i ON i.customer_id = c.id WHERE c.id <> 2 GROUP BY c.country HAVING COUNT(*) < 2 ORDER BY COUNT(*) DESC
SELECT 'USA', 1 UNION SELECT 'Sweden', 1

-- outer-join-filtered: customers with an invoice over 20; include its id
SELECT c.name, i.id FROM customer c LEFT JOIN invoice i ON i.customer_id = c.id WHERE i.total > 20

-- outer-join-filtered: void invoices for each customer, including zero
SELECT c.name, COUNT(i.id) FROM customer c LEFT JOIN invoice i ON i.customer_id = c.id WHERE i.status = 'void' GROUP BY c.id
SELECT name, id = 2 FROM customer

-- outer-join-filtered
SELECT c.name, l.quantity FROM customer c LEFT JOIN invoice i ON i.customer_id = c.id JOIN invoice_line l ON l.invoice_id = i.id

-- outer-join-counted
SELECT p.id, COUNT(*) FROM product p LEFT JOIN review r ON r.product_id = p.id GROUP BY p.id
SELECT id, (SELECT COUNT(*) FROM review WHERE product_id = product.id) FROM product

-- ungrouped-column
SELECT status, COUNT(*) FROM invoice
SELECT status, COUNT(*) FROM invoice GROUP BY status

-- ungrouped-column
SELECT customer_id, total, COUNT(*) FROM invoice GROUP BY customer_id

-- misplaced-aggregate
SELECT customer_id FROM invoice WHERE COUNT(*) > 1
SELECT 1 UNION SELECT 2

-- single-row-groups: products with more than 1 review
SELECT name FROM product GROUP BY id HAVING COUNT(*) > 1

-- integer-division
SELECT 100 * SUM(company IS NULL) / (COUNT(*) + 3) FROM customer
SELECT 37.5

-- integer-division
SELECT ROUND(grams / 1000, 2) FROM product WHERE id = 1
SELECT 0.25

-- integer-division
SELECT SUM(points) / COUNT(*) FROM customer WHERE id < 3
SELECT 64.5

-- not-in-null
SELECT name FROM staff WHERE id NOT IN (SELECT manager_id FROM staff)
SELECT name FROM staff WHERE id > 1

-- not-in-null
SELECT COUNT(*) FROM customer WHERE company = NULL
SELECT 3

-- not-in-null
SELECT name FROM staff WHERE NOT (id IN (SELECT manager_id FROM staff))
SELECT name FROM staff WHERE id > 1

-- nulls-sort-first
SELECT company FROM customer ORDER BY 1 LIMIT 1
SELECT 'Alfa'

-- nulls-sort-first
SELECT c.name, SUM(i.total) AS spent FROM customer c LEFT JOIN invoice i ON i.customer_id = c.id GROUP BY c.id ORDER BY spent LIMIT 1
SELECT 'Ana Costa', 12.0

-- nulls-left-out
SELECT name FROM customer WHERE company <> 'Alfa'

-- tie-at-limit
SELECT name FROM product ORDER BY price DESC LIMIT 1

-- arbitrary-row
SELECT COUNT(*) FROM invoice_line WHERE product_id = (SELECT id FROM product WHERE category_id = 1)
SELECT 6

-- value-ignored: how many customers live in Brazil
SELECT COUNT(*) FROM customer
SELECT 2

-- value-ignored: how many customers are not in Brazil
SELECT COUNT(*) FROM customer

-- number-ignored: invoices over 15
SELECT id FROM invoice

-- number-mismatch: invoices of at least 12
SELECT id FROM invoice WHERE total > 12
SELECT id FROM invoice WHERE total >= 12

-- number-mismatch: the top 3 invoices by total
SELECT id FROM invoice ORDER BY total DESC LIMIT 1
SELECT id FROM invoice WHERE total >= 12

-- period-mismatch: revenue in q1 2025
SELECT SUM(total) FROM invoice WHERE strftime('%Y-%m', issued_at) = '2025-01'
SELECT 46.5

-- period-ignored: revenue last month
SELECT SUM(total) FROM invoice
SELECT 9.0

-- clock: revenue this year
SELECT SUM(total) FROM invoice WHERE strftime('%Y', issued_at) = strftime('%Y', 'now')
SELECT 49.5

-- guessed-id: the products in Iced Tea
SELECT name FROM product WHERE category_id = 2
SELECT 'Peach'

-- both-as-either: names of customers who bought both Sencha and Mocha
SELECT c.name FROM customer c JOIN invoice i ON i.customer_id = c.id JOIN invoice_line l ON l.invoice_id = i.id JOIN product p ON p.id = l.product_id WHERE p.name IN ('Sencha', 'Mocha')
SELECT 'John Smith'

-- negation-across-join: customers with no void invoice
SELECT c.name FROM customer c JOIN invoice i ON i.customer_id = c.id WHERE i.status <> 'void'
SELECT name FROM customer WHERE id <> 2

-- word-ignored: the average price of a product
SELECT SUM(price) FROM product

-- word-ignored: how many customers are there in each country
SELECT COUNT(*) FROM customer WHERE country = 'Brazil'

-- sort-reversed: the product with the lowest price
SELECT name FROM product ORDER BY price DESC LIMIT 1
SELECT 'Assam'

-- repeated-rows: the different cities of our customers
SELECT city FROM customer
SELECT DISTINCT city FROM customer

-- repeated-rows: customers with a paid invoice
SELECT c.name FROM customer c JOIN invoice i ON i.customer_id = c.id WHERE i.status = 'paid'

-- filter-not-asked: how many customers have we
SELECT COUNT(*) FROM customer WHERE newsletter = 'yes'

-- join-not-asked: list the products
SELECT p.name FROM product p JOIN review r ON r.product_id = p.id

-- unchecked
SELECT j.value FROM customer c, json_each('[1]') j

-- clean
SELECT i.status, SUM(i.total), SUM(u.units) FROM invoice i JOIN (SELECT invoice_id, SUM(quantity) AS units FROM invoice_line GROUP BY invoice_id) u ON u.invoice_id = i.id GROUP BY i.status

-- clean
SELECT SUM(l.quantity * p.price), MAX(p.price), COUNT(DISTINCT p.id) FROM invoice_line l JOIN product p ON p.id = l.product_id

-- clean: invoices per customer
SELECT c.name, c.city, COUNT(c.id) FROM customer c JOIN invoice i ON i.customer_id = c.id GROUP BY i.customer_id

-- clean
SELECT a.name, b.name FROM customer a JOIN customer b ON a.city = b.city AND a.id < b.id

-- clean
WITH t AS (SELECT SUM(total) AS grand FROM invoice) SELECT i.id, i.total / t.grand FROM invoice i, t

-- clean
SELECT c.name, s.name FROM category c CROSS JOIN staff s

-- clean
SELECT name, MAX(grams) FROM product

-- clean
SELECT grams / 1000 AS kilos, COUNT(*) FROM product GROUP BY kilos

-- clean
SELECT name FROM staff WHERE id NOT IN (SELECT rep_id FROM customer)

-- clean
SELECT c.name FROM customer c LEFT JOIN invoice i ON i.customer_id = c.id WHERE i.id IS NULL

-- clean
SELECT name FROM customer WHERE nickname = 'JACK' OR LOWER(country) = 'brazil' OR city LIKE 'lund'

-- clean: revenue in q1 2025
SELECT SUM(total) FROM invoice WHERE date(issued_at) BETWEEN '2025-01-01' AND '2025-03-31'

-- clean
SELECT name FROM product ORDER BY price DESC LIMIT 2

-- clean
WITH RECURSIVE chain(id, depth) AS (SELECT id, 0 FROM staff WHERE manager_id IS NULL UNION ALL SELECT s.id, depth + 1 FROM staff s JOIN chain c ON s.manager_id = c.id) SELECT MAX(depth) FROM chain

-- clean
SELECT name, (SELECT SUM(total) FROM invoice WHERE customer_id = c.id) AS spent FROM customer c WHERE spent > 0 UNION SELECT name, 0 FROM staff ORDER BY spent

-- clean
SELECT product_id, stars, quantity FROM review JOIN invoice_line USING (product_id)

-- clean: products over 1 kilo
SELECT name FROM product WHERE grams > 1000

-- clean: how many items are Tea
SELECT COUNT(*) FROM product p JOIN category c ON c.id = p.category_id WHERE c.name = 'Tea'

-- clean: invoices on weekends in 2025
SELECT id FROM invoice WHERE strftime('%Y', issued_at) = '2025' AND strftime('%w', issued_at) IN ('0', '6')

-- clean: revenue excluding March 2025
SELECT SUM(total) FROM invoice WHERE strftime('%Y-%m', issued_at) <> '2025-03'

-- clean: revenue as of today
SELECT SUM(total) FROM invoice WHERE issued_at < '2025-03-13'

-- clean: revenue for January and February 2025
SELECT SUM(total) FROM invoice WHERE issued_at >= '2025-01-01' AND issued_at < '2025-03-01'

-- clean
SELECT l.id FROM invoice_line l JOIN product p ON p.id = l.product_id WHERE l.quantity = p.grams

-- clean: customers with invoices that were not paid
SELECT c.name FROM customer c JOIN invoice i ON i.customer_id = c.id WHERE i.status <> 'paid'

-- clean: the total paid by each customer
SELECT customer_id, SUM(total) FROM invoice GROUP BY customer_id

-- clean: of products with a minimum weight of 300 grams, the top 2 by price
SELECT name FROM product WHERE grams >= 300 ORDER BY price DESC LIMIT 2

-- clean: invoices equal to or greater than 12
SELECT id FROM invoice WHERE total >= 12

-- clean
SELECT name FROM customer ORDER BY company LIMIT 100

-- clean: both name and city of customers with a paid, void invoice
SELECT DISTINCT c.name, c.city FROM customer c JOIN invoice i ON i.customer_id = c.id WHERE i.status IN ('paid', 'void')

-- clean
SELECT grams / 1000, grams - (grams / 1000) * 1000 FROM product

-- clean
SELECT id FROM invoice WHERE issued_at LIKE '2019-%' OR date(issued_at) = '2025-01-10' OR strftime('%Y-%m', issued_at) = '2025-02'

-- clean: How many customers are there for each product?
SELECT 1.0 * COUNT(DISTINCT c.id) / COUNT(DISTINCT p.id) FROM customer c, product p

-- clean: the kilos of each product, as an integer
SELECT name, grams / 1000 FROM product

-- clean: customers whose name has at least 8 letters
SELECT name FROM customer WHERE name LIKE '________%'

-- clean: the maximum weight of each product
SELECT name, grams FROM product

-- clean: Who is on duty 2 days after Monday?
SELECT staff_id FROM duty WHERE weekday = 'Wednesday'

-- value-not-found
SELECT staff_id FROM duty WHERE weekday IN ('Saturday', 'Sunday')

-- value-variants
SELECT name FROM customer WHERE country = 'Sweden' AND newsletter = 'yes'

-- clean: Who is on duty 2 days after Monday?
SELECT staff_id FROM duty WHERE LOWER(weekday) LIKE LOWER('%Wednesday%')

-- contradiction: customers with both paid and void invoices
SELECT c.name AS who FROM staff s JOIN customer c ON c.rep_id = s.id WHERE c.name IN (SELECT who FROM invoice WHERE status = 'paid' AND status = 'void')

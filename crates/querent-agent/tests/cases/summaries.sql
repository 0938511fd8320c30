-- A query on shop.sql, and then the summary of its rows.

SELECT COUNT(*) FROM customer
-- There are 5 customers.

SELECT COUNT(DISTINCT customer_id) AS n FROM invoice WHERE total > 20
-- There is 1 customer.

SELECT COUNT(*) FROM customer c JOIN invoice i ON i.customer_id = c.id JOIN duty d ON d.staff_id = c.rep_id
-- The answer is 8.

SELECT COUNT(*) FROM invoice GROUP BY status ORDER BY 1 DESC LIMIT 1
-- The answer is 4.

SELECT COUNT(company) FROM customer
-- The number of customer company values is 2.

SELECT ROUND(SUM(grams), 1) FROM product
-- The total of product grams is 2,580.

SELECT SUM(total) FROM invoice
-- The sum of invoice total is 61.5.

SELECT SUM(total) AS sales FROM invoice
-- The sales are 61.5.

SELECT AVG(total) FROM invoice WHERE id > 2
-- The average invoice total is 11.

SELECT SUM(total) / 7 AS daily_revenue FROM invoice
-- The daily revenue is about 8.786.

SELECT MAX(total) FROM invoice WHERE id > 9
-- There is no value.

SELECT name FROM customer WHERE id > 9
-- No rows.

SELECT name, company FROM customer WHERE id = 1
-- One row, with name John Smith, company (no value).

SELECT name FROM staff
-- 3 rows: Mara, Odin and Pia.

SELECT status, SUM(total) AS revenue FROM invoice GROUP BY status
-- 2 rows. Among them, revenue is highest for paid (52.5) and lowest for void (9). The rows add up to 61.5, of which paid has 85.4%.

SELECT customer_id, COUNT(*) FROM invoice GROUP BY 1
-- 3 rows. Among them, number of invoices is highest for customer id 1 and customer id 2 (2) and lowest for customer id 3 (1). The rows add up to 5.

SELECT status, AVG(total) FROM invoice GROUP BY status
-- 2 rows. Among them, average invoice total is highest for paid (13.125) and lowest for void (9).

SELECT c.name, SUM(i.total) AS spent FROM customer c JOIN invoice i ON i.customer_id = c.id GROUP BY c.id ORDER BY spent DESC LIMIT 2
-- 2 rows. Among them, spent is highest for John Smith (28.5) and lowest for Elsa Berg (21).

SELECT c.name, MAX(i.total) AS largest FROM customer c LEFT JOIN invoice i ON i.customer_id = c.id GROUP BY c.id
-- 5 rows. Among them, largest is highest for Elsa Berg (21) and lowest for Ana Costa (9). 2 rows have no value for it.

SELECT strftime('%Y-%m', issued_at), SUM(total) AS revenue FROM invoice GROUP BY 1 ORDER BY 1 DESC
-- 5 rows. Over them, revenue goes from 12 (2024-11) to 3 (2025-04). The peak is 21 (2025-03). The rows add up to 61.5.

SELECT name, price FROM product WHERE price > 5
-- 2 rows. The product price is 9 in each.

SELECT name, rep_id FROM customer
-- 5 rows. The first has name John Smith, rep id 2.

SELECT status, SUM(total) AS revenue FROM invoice GROUP BY 1 UNION ALL SELECT 'Total', SUM(total) FROM invoice
-- 3 rows. The first has status paid, revenue 52.5.

SELECT grams FROM product
-- 4 rows: 250; 1,500; 500; 330.

SELECT name, grams AS part_number FROM product
-- 4 rows. The first has name Sencha, part number 250.

SELECT status, SUM(total) / COUNT(NULLIF(id, 0)) FROM invoice GROUP BY 1 LIMIT 1
-- One row, with status paid, `SUM(total) / COUNT(NULLIF(id, 0))` 13.125.

SELECT COUNT(DISTINCT customer_id) FROM invoice
-- The answer is 3.

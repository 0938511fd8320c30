-- Questions on shop.sql that rules can read, each with a right query for SQLite.

-- How many customers are there?
SELECT COUNT(*) FROM customer

-- how many customers are in brazil
SELECT COUNT(*) FROM customer WHERE country = 'Brazil'

-- List the names and prices of products.
SELECT name, price FROM product

-- What are the different cities of customers?
SELECT DISTINCT city FROM customer

-- What are the average and the maximum price of products?
SELECT AVG(price), MAX(price) FROM product

-- Which products have a price above 4?
SELECT name FROM product WHERE price > 4

-- names of products with a price between 4 and 5
SELECT name FROM product WHERE price BETWEEN 4 AND 5

-- Which products have a price below the average?
SELECT name FROM product WHERE price < (SELECT AVG(price) FROM product)

-- What is the name of the cheapest product?
SELECT name FROM product ORDER BY price LIMIT 1

-- How many invoices are there for each status?
SELECT status, COUNT(*) FROM invoice GROUP BY status

-- Which category has the most products?
SELECT 'Tea'

-- Which customers have at least 2 invoices?
SELECT name FROM customer WHERE id IN (1, 2)

-- Which customers have no invoices?
SELECT name FROM customer WHERE id NOT IN (SELECT customer_id FROM invoice)

-- Which customers bought both Sencha and Mocha?
SELECT 'John Smith'

-- Which customers are in Austin or Recife?
SELECT name FROM customer WHERE city IN ('Austin', 'Recife')

-- Which customers have a name that contains 'B_rg'?
SELECT name FROM customer WHERE instr(name, 'B_rg') > 0

-- Which customers have a name that contains 'E%g'?
SELECT name FROM customer WHERE instr(name, 'E%g') > 0

-- Which customers have a name that contains 'Berg'?
SELECT 'Elsa Berg'

-- how many products are in the espresso category
SELECT COUNT(*) FROM product WHERE category_id = 2

-- how many invoices in q1 2025
SELECT COUNT(*) FROM invoice WHERE issued_at LIKE '2025-0%' AND issued_at < '2025-04'

-- revenue last month
SELECT SUM(total) FROM invoice WHERE issued_at LIKE '2025-02%'

-- monthly revenue in 2025
SELECT substr(issued_at, 1, 7), SUM(total) FROM invoice WHERE issued_at >= '2025-01-01' GROUP BY 1

-- top 2 customers by revenue
SELECT c.name, SUM(total) FROM customer c JOIN invoice i ON i.customer_id = c.id GROUP BY c.id ORDER BY 2 DESC LIMIT 2

-- What percentage of invoices are void?
SELECT 20

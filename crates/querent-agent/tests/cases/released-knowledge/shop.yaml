# Knowledge as the first release read it. Never edit this folder: users have files like these.
x-shared: &undecided {draft: true}
tables:
  invoice:
    description: One row for each purchase.
    synonyms: [order, sale]
    columns:
      total: {description: "In euros, tax included.", synonyms: [amount]}
      status: Paid or void.
  depot: {<<: *undecided, description: Where goods wait.}
relationships:
  - {from: review.product_id, to: product.id}
  - from: [depot.id, depot.full_name]
    to: [staff.id, staff.name]
terms:
  - name: net revenue
    synonyms: [takings]
    definition: Paid sales.
    sql: SUM(CASE WHEN invoice.status = 'paid' THEN invoice.total END)
rules:
  - The fiscal year starts on 1 April.
  - {text: Weeks start on Sunday., draft: true}
examples:
  - question: How many customers have we?
    sql: SELECT COUNT(*) FROM customer
---
metrics:
  - {name: basket, definition: The lines of one invoice.}

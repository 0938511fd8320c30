# The shop's words.
tables:
  invoice:
    description: One row for each purchase.  # not for each line
    synonyms: [order, sale]
    columns:
      total: {description: "In euros, tax included.", synonyms: [amount]}
      status: Paid or void – never “open”.

  Customer:
    columns:
      # Nobody has confirmed this.
      points:
        description: Loyalty points.
        draft: true
relationships:
  - {from: review.product_id, to: product.id}
terms:
  - name: net revenue
    synonyms: [takings]
    definition: Paid sales.
    sql: SUM(CASE WHEN invoice.status = 'paid' THEN invoice.total END)
rules:
  - The fiscal year starts on 1 April.
examples:
  - question: How many customers have we in Brazil?
    sql: |
      SELECT COUNT(*)
      FROM customer WHERE country = 'Brazil'

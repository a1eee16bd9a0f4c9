# keyproof check -c examples/checks.yaml
containers:
  products: {path: products.csv}
  orders: {path: orders.csv}

checks:
  - {rule: unique, container: products, fields: [sku]}
  - {rule: unique, container: products, fields: [name], normalize: [trim, casefold]}
  - {rule: notNull, container: orders, fields: [order_id, line_number, sku]}

  - name: few order statuses
    rule: distinctCount
    container: orders
    fields: [status]
    properties: {comparison: lte, value: 5}

  # The feed is known to resend a few lines: fail only past one row in five.
  - name: order lines mostly unique
    rule: unique
    container: orders
    fields: [order_id, line_number]
    coverage: 0.8

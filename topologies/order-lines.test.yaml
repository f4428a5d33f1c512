topology: order-lines.yaml

references:
  product:
    - {sku: RYE, name: Rye loaf, price: 4}
    - {sku: OAT, name: Oat loaf, price: 3}

tests:
  items keep their order, and one may come twice:
    input:
      - {id: 1, items: [{sku: RYE, qty: 2}, {sku: OAT, qty: 1}, {sku: RYE, qty: 2}]}
      - {id: 2, items: []}
    outputs:
      orders:
        - {id: 1, total: 19, items: [{name: Rye loaf, qty: 2}, {name: Oat loaf, qty: 1}, {name: Rye loaf, qty: 2}]}
        - {id: 2, total: 0, items: []}
      lines:
        - {order_id: 1, line: 1, amount: 8}
        - {order_id: 1, line: 2, amount: 3}
        - {order_id: 1, line: 3, amount: 8}

  an unknown product rejects its whole order:
    input:
      - {id: 1, items: [{sku: RYE, qty: 1}, {sku: PIE, qty: 1}]}
    outputs:
      lines: []
    rejects:
      - {reason: missing, message: PIE}

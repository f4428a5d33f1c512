topology: sales-by-region.yaml

references:
  state:
    - {code: CA, name: California, region: West}
    - {code: OR, name: Oregon, region: West}

tests:
  states add up to their region:
    input:
      - {sale_id: 1, state: CA, buyer: Ann, qty: 2, price: 1.25}
      - {sale_id: 2, state: OR, buyer: Ann, qty: 1, price: 10}
      - {sale_id: 3, state: PR, buyer: Bo, qty: 1, price: 4}
    outputs:
      sales:
        - {sale_id: 1, state: California, amount: 2.50}
        - {sale_id: 2, state: Oregon, amount: 10}
        - {sale_id: 3, state: null, amount: 4}
      regions:
        - {region: West, sales: 2, buyers: 1, revenue: 12.50}
        - {region: Elsewhere, sales: 1, buyers: 1, revenue: 4}
      ranking:
        - {state: OR, revenue: 10}
        - {state: PR, revenue: 4}
        - {state: CA, revenue: 2.50}
      totals:
        - {sales: 3, average: 5.50}

  no sales still give a row of totals:
    input: []
    outputs:
      regions: []
      totals:
        - {sales: 0, average: null}

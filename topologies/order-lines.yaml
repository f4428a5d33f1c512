# yaml-language-server: $schema=../schemas/topology.schema.json
# Prices each item of an order. One output has a row for each order, and the other a row for each item.
name: order-lines

input:
  name: order
  file: data/orders.jsonl
  types:
    id: INT
    items: ARRAY<ROW(sku VARCHAR, qty INT)>

references:
  item:
    unnest: order.items
    multiple: all
  # It is matched on a group, so it is looked up for each item.
  product:
    file: data/products.csv
    types:
      price: DECIMAL(10,2)
    match:
      sku: item.sku
    missing: reject

outputs:
  orders:
    file: out/orders.jsonl
    fields:
      id: order.id
      total: COALESCE(SUM(item.qty * product.price), 0)
      items:
        _each: item
        name: product.name
        qty: item.qty
  lines:
    file: out/order-lines.csv
    each: item
    fields:
      order_id: order.id
      line: item._position
      name: product.name
      amount: item.qty * product.price

# yaml-language-server: $schema=../schemas/topology.schema.json
# Sales are looked up by state. One run writes each sale to a table, has the database group them by region, and puts
# the totals in files. `sale.qty * sale.price` is worked out once for each sale.
name: sales-by-region

input:
  name: sale
  file: data/sales.csv
  types:
    sale_id: INT
    qty: INT
    price: DECIMAL(8,2)

references:
  state:
    file: data/states.csv
    match:
      code: sale.state
    # A second row for a state would count its sales twice.
    multiple: reject

outputs:
  sales:
    jdbc:
      url: ${SALES_DB_URL:-jdbc:sqlite:out/sales.db}
      table: sale
    upsert: [sale_id]
    fields:
      sale_id: sale.sale_id
      state: state.name
      amount: sale.qty * sale.price
  regions:
    jdbc:
      url: ${SALES_DB_URL:-jdbc:sqlite:out/sales.db}
      table: sales_by_region
    mode: overwrite
    groupBy: [state.region]
    stage: {table: staged_sales}
    fields:
      region: COALESCE(state.region, 'Elsewhere')
      sales: COUNT(*)
      buyers: COUNT(DISTINCT sale.buyer)
      revenue: SUM(sale.qty * sale.price)
  ranking:
    file: out/states.csv
    groupBy: [sale.state]
    fields:
      state: sale.state
      revenue: SUM(sale.qty * sale.price)
    orderBy: [revenue DESC]
  totals:
    file: out/totals.json
    groupBy: []
    fields:
      sales: COUNT(*)
      average: ROUND(AVG(sale.qty * sale.price), 2)

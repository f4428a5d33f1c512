# yaml-language-server: $schema=../schemas/topology.schema.json
# A customer table becomes a workbook. It needs no Kafka cluster. To try it, from the project's folder:
#   mkdir -p topologies/out && sqlite3 topologies/out/shop.db < topologies/data/shop.sql
#   bin/weft run topologies/customers-to-xlsx.yaml
name: customers-to-xlsx

input:
  name: customer
  jdbc:
    url: ${SHOP_DB_URL:-jdbc:sqlite:out/shop.db}
    table: customer
  where: customer.closed_on IS NULL

outputs:
  workbook:
    file: out/customers.xlsx
    sheet: Customers
    fields:
      Number: customer.id
      Name: customer.first_name || ' ' || customer.last_name
      Postcode: customer.postcode
      Customer since: customer.joined_on
      Balance: customer.balance

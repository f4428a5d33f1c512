# yaml-language-server: $schema=../schemas/topology.schema.json
# Each payment in euros, at the exchange rate that held on its day.
name: rates-as-of

input:
  name: txn
  file: data/payments.csv
  types:
    amount: DECIMAL(12,2)
    paid_at: TIMESTAMPTZ

references:
  rate:
    file: data/rates.csv
    types:
      since: DATE
      to_eur: DECIMAL(10,4)
    match:
      currency: txn.currency
    asOf:
      since: CAST(txn.paid_at AS DATE)
    missing: reject

outputs:
  priced:
    file: out/priced.csv
    copy: [txn]
    fields:
      eur: ROUND(txn.amount * rate.to_eur, 2)

# yaml-language-server: $schema=../schemas/topology.schema.json
# One nested statement for each account: its payments as a group, each at the exchange rate of its day.
name: statements

input:
  name: account
  file: data/accounts.csv

references:
  payment:
    file: data/payments.csv
    types:
      amount: DECIMAL(12,2)
      paid_at: TIMESTAMPTZ
    match:
      acct_no: account.account_id
    multiple: all
    orderBy: [payment.paid_at]
  # It is matched on a group, so it is looked up for each payment.
  rate:
    file: data/rates.csv
    types:
      since: DATE
      to_eur: DECIMAL(10,4)
    match:
      currency: payment.currency
    asOf:
      since: CAST(payment.paid_at AS DATE)
    missing: reject

outputs:
  statements:
    file: out/statements.jsonl
    fields:
      account:
        id: account.account_id
        holder: account.name
      payments: COUNT(*)
      total_eur: COALESCE(SUM(ROUND(payment.amount * rate.to_eur, 2)), 0)
      lines:
        _each: payment
        day: CAST(payment.paid_at AS DATE)
        eur: ROUND(payment.amount * rate.to_eur, 2)

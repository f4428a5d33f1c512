# yaml-language-server: $schema=../../schemas/topology.schema.json
name: enrich-payments

input:
  name: payment
  topic: payments
  types: {payment_id: BIGINT, account_id: VARCHAR, amount: "DECIMAL(12,2)"}
  where: payment.amount > 0

references:
  account:
    topic: accounts
    types: {account_id: VARCHAR, holder: VARCHAR, branch_code: VARCHAR}
    match:
      account_id: payment.account_id
    missing: reject
  branch:
    file: branches.csv
    match:
      code: account.branch_code

outputs:
  enriched:
    topic: enriched-payments
    copy: [payment]
    fields:
      holder: account.holder
      region: COALESCE(branch.region, 'unknown')

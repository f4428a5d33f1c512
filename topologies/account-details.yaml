# yaml-language-server: $schema=../schemas/topology.schema.json
# Payments on Kafka get their account's details from PostgreSQL, and land in a table exactly once.
name: account-details

input:
  name: txn
  topic: payments
  format: avro
  schema: ../schemas/payment.avsc

references:
  account:
    jdbc:
      url: ${BANK_DB_URL:-jdbc:postgresql://localhost:5432/bank}
      user: weft
      password: ${BANK_DB_PASSWORD}
      query: >
        SELECT a.account_id, a.name, a.status, b.region
        FROM account a LEFT JOIN branch b ON b.code = a.branch_code
        WHERE a.account_id IN ({_keyList})
    match:
      account_id: txn.acct_no
    where: account.status = 'open'
    missing: reject

outputs:
  detailed:
    jdbc:
      url: ${BANK_DB_URL:-jdbc:postgresql://localhost:5432/bank}
      user: weft
      password: ${BANK_DB_PASSWORD}
      table: detailed_payment
    upsert: [payment_id]
    copy: [txn]
    fields:
      holder: account.name
      region: COALESCE(account.region, 'unknown')

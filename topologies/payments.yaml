# yaml-language-server: $schema=../schemas/topology.schema.json
# The quick start on Kafka: Avro payments meet an accounts topic that keeps changing.
name: enrich-payments

input:
  name: txn
  topic: payments
  format: avro
  schema: ../schemas/payment.avsc

references:
  account:
    topic: accounts
    format: avro
    schema: ../schemas/account.avsc
    id: [account_id]
    match:
      account_id: txn.acct_no
    missing: reject

outputs:
  enriched:
    topic: enriched-payments
    key: txn.acct_no
    copy: [txn]
    fields:
      holder: account.name

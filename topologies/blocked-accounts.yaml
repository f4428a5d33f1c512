# yaml-language-server: $schema=../schemas/topology.schema.json
# Payments from blocked accounts are set aside. The list is a file, such as a ConfigMap, which may be replaced while this runs.
name: blocked-accounts

input:
  name: txn
  topic: payments
  format: avro
  schema: ../schemas/payment.avsc

references:
  blocked:
    file: ${BLOCKED_ACCOUNTS:-data/blocked.csv}
    match:
      account_id: txn.acct_no
    missing: drop

outputs:
  stopped:
    topic: payments-stopped
    fields:
      payment_id: txn.payment_id
      reason: blocked.reason

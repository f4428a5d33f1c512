# yaml-language-server: $schema=../schemas/topology.schema.json
# Payments get their account's risk score from a REST service, and the risky ones go to a topic of their own.
name: fraud-scores

input:
  name: txn
  topic: payments
  format: avro
  schema: ../schemas/payment.avsc

references:
  risk:
    http:
      url: https://risk.example.com/v1/accounts/{id}/score
      headers:
        Authorization: Bearer ${RISK_TOKEN}
      rateLimit: 500/s
    types:
      score: INT
      reason: VARCHAR
    match:
      id: txn.acct_no
    maxWorkers: 16
    cache: {maxAge: 1m}

outputs:
  review:
    topic: payments-to-review
    where: risk.score IS NULL OR risk.score >= 80
    fields:
      payment_id: txn.payment_id
      score: risk.score
      reason: COALESCE(risk.reason, 'unknown account')

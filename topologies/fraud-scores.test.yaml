topology: fraud-scores.yaml
environment: {RISK_TOKEN: unused}

references:
  risk:
    - {id: A-1, score: 12}
    - {id: A-2, score: 93, reason: many new payees}

tests:
  only a payment with a high score is reviewed:
    input:
      - {payment_id: 1, acct_no: A-1}
      - {payment_id: 2, acct_no: A-2}
    outputs:
      review:
        - {payment_id: 2, score: 93, reason: many new payees}

  so is one that the service does not know:
    input:
      - {payment_id: 3, acct_no: A-9}
    outputs:
      review:
        - {payment_id: 3, score: null, reason: unknown account}

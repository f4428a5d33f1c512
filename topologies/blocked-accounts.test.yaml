topology: blocked-accounts.yaml

tests:
  only a payment from a blocked account is set aside:
    references:
      blocked:
        - {account_id: A-2, reason: court order}
    input:
      - {payment_id: 1, acct_no: A-1}
      - {payment_id: 2, acct_no: A-2}
    outputs:
      stopped:
        - {payment_id: 2, reason: court order}

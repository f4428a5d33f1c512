topology: payments.yaml

tests:
  the latest row of an account counts:
    references:
      account:
        - {account_id: A-1, name: Old Mill}
        - {account_id: A-1, name: New Mill}
    input:
      - {payment_id: 1, acct_no: A-1, amount: 9.50, paid_at: "2026-03-02T09:15:00.000123Z"}
    outputs:
      enriched:
        - {_key: A-1, payment_id: 1, holder: New Mill, paid_at: "2026-03-02T09:15:00.000123Z"}

  a payment with no account is rejected:
    input:
      - {payment_id: 2, acct_no: A-9}
    outputs:
      enriched: []
    rejects:
      - {reason: missing, message: A-9}

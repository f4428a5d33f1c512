topology: statements.yaml

references:
  rate:
    - {currency: GBP, since: 2026-01-01, to_eur: 1.2}
    - {currency: GBP, since: 2026-02-01, to_eur: 1.1}

tests:
  each payment takes the rate of its day:
    references:
      payment:
        - {acct_no: A-1, amount: 10, currency: GBP, paid_at: "2026-02-01T00:00:00Z"}
        - {acct_no: A-1, amount: 10, currency: GBP, paid_at: "2026-01-31T23:59:59Z"}
    input:
      - {account_id: A-1, name: Harbour Bakery}
      - {account_id: A-2, name: Chess Club}
    outputs:
      statements:
        - account: {id: A-1, holder: Harbour Bakery}
          payments: 2
          total_eur: 23
          lines:
            - {day: 2026-01-31, eur: 12}
            - {day: 2026-02-01, eur: 11}
        - {payments: 0, total_eur: 0, lines: []}

  a payment from before the first rate rejects its statement:
    references:
      payment:
        - {acct_no: A-1, amount: 10, currency: GBP, paid_at: "2025-12-31T12:00:00Z"}
    input:
      - {account_id: A-1}
    rejects:
      - {reason: missing, message: GBP}

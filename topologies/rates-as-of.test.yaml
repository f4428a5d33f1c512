topology: rates-as-of.yaml

references:
  rate:
    - {currency: GBP, since: 2026-02-01, to_eur: 1.1}
    - {currency: GBP, since: 2026-01-01, to_eur: 1.2}

tests:
  a rate holds from its day until the next one:
    input:
      - {amount: 10, currency: GBP, paid_at: "2026-01-31T23:59:59Z"}
      - {amount: 10, currency: GBP, paid_at: "2026-02-01T00:00:00Z"}
      - {amount: 10, currency: GBP, paid_at: "2030-01-01T00:00:00Z"}
    outputs:
      priced:
        - {eur: 12}
        - {eur: 11}
        - {eur: 11}

  a payment from before the first rate is rejected:
    input:
      - {amount: 10, currency: GBP, paid_at: "2025-12-31T12:00:00Z"}
    rejects:
      - {reason: missing, message: GBP}

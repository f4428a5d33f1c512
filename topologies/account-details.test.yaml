topology: account-details.yaml
environment: {BANK_DB_PASSWORD: unused}

references:
  account:
    - {account_id: A-1, name: Harbour Bakery, status: open, region: North}
    - {account_id: A-2, name: Old Mill, status: closed, region: North}
    - {account_id: A-3, name: Corner Books, status: open}

tests:
  a payment gets its holder and region:
    input:
      - {payment_id: 1, acct_no: A-1, amount: 9.50}
      - {payment_id: 2, acct_no: A-3, amount: 12}
    outputs:
      detailed:
        - {payment_id: 1, amount: 9.50, holder: Harbour Bakery, region: North}
        - {payment_id: 2, holder: Corner Books, region: unknown}

  a payment to a closed account is rejected:
    input:
      - {payment_id: 3, acct_no: A-2}
    outputs:
      detailed: []
    rejects:
      - {reason: missing, message: A-2}

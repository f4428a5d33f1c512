topology: quickstart.yaml

references:
  account:
    - {account_id: A-1, name: Harbour Bakery, branch_code: "007"}
    - {account_id: A-2, name: Chess Club, branch_code: "7"}
  branch:
    - {code: "007", region: west}

tests:
  a payment gets its holder and region:
    input:
      - {payment_id: 1, acct_no: A-1, amount: 25}
    outputs:
      enriched:
        - {payment_id: 1, amount: 25.00, holder: Harbour Bakery, region: west}

  an unknown account or branch leaves the region unknown:
    input:
      - {payment_id: 2, acct_no: A-2, amount: 1}
      - {payment_id: 3, acct_no: A-9, amount: 1}
    outputs:
      enriched:
        - {holder: Chess Club, region: unknown}
        - {holder: null, region: unknown}

  a payment of nothing is filtered, and one of nonsense is rejected:
    input:
      - {payment_id: 4, acct_no: A-1, amount: 0}
      - {payment_id: 5, acct_no: A-1, amount: plenty}
    outputs:
      enriched: []
    rejects:
      - {row: 2, reason: unreadable, message: plenty}

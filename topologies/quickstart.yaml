# yaml-language-server: $schema=../schemas/topology.schema.json
# Payments meet their account, and through it their branch. Run it with:
#   bin/weft run topologies/quickstart.yaml
name: quickstart

input:
  name: txn
  file: data/payments.csv
  types:
    amount: DECIMAL(12,2)
    paid_at: TIMESTAMPTZ
  where: txn.amount > 0

references:
  account:
    file: data/accounts.csv
    match:
      account_id: txn.acct_no
  branch:
    file: data/branches.jsonl
    match:
      code: account.branch_code

outputs:
  enriched:
    file: out/enriched.csv
    copy: [txn]
    fields:
      holder: account.name
      region: COALESCE(branch.region, 'unknown')

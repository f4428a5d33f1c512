topology: contacts.yaml

xref:
  companies:
    - {old_id: "007", new_id: 1003}

tests:
  a contact needs a company that has been loaded:
    input:
      - {name: Tom Okafor, company_code: "007"}
      - {name: Ada Lind, company_code: 7}
    outputs:
      contacts:
        - {name: Tom Okafor, company_id: 1003}
    rejects:
      - {row: 2, reason: missing}

topology: companies.yaml

tests:
  a company finds the new id of a parent that came before it:
    input:
      - {code: HARB, name: Harbour Group}
      - {code: HARB-B, name: Harbour Bakery, parent_code: HARB}
    outputs:
      ids:
        - {old_id: HARB, new_id: 1001}
        - {old_id: HARB-B, new_id: 1002}
      companies:
        - {id: 1001, parent_id: null}
        - {id: 1002, parent_id: 1001}

  a company of an earlier run keeps its id:
    references:
      serial:
        - {number: 41, code: HARB}
    input:
      - {code: NEW}
      - {code: HARB}
    outputs:
      companies:
        - {id: 1042}
        - {id: 1041}

  a company with no code is rejected:
    input:
      - {name: Nameless}
    rejects:
      - {reason: output, message: old_id}

topology: visits-by-email.yaml

tests:
  letter case does not count:
    references:
      member:
        - {member_id: 7, contact: {email: Ann@Example.com}}
    input:
      - {visit_id: 1, email: ann@example.COM}
      - {visit_id: 2, email: bob@example.com}
    outputs:
      known:
        - {visit_id: 1, member_id: 7}
        - {visit_id: 2, member_id: null}

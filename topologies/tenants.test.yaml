topology: tenants.yaml

references:
  tenant:
    - {tenant_id: north, name: North Mills, region: eu}

tests:
  an event gets its tenant's region, and loses its token:
    input:
      - {id: 1, _headers: {tenant: north, authorization: Bearer abc}}
    outputs:
      tagged:
        - {id: 1, tenant: North Mills, _headers: {tenant: north, region: eu, authorization: null}}

  an event with no tenant cannot name a region of its own:
    input:
      - {id: 2, _headers: {region: us}}
    outputs:
      tagged:
        - {id: 2, tenant: null, _headers: {region: null}}

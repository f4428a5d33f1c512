# yaml-language-server: $schema=../schemas/topology.schema.json
# The first job of a migration: each company gets a new id, which the list 'companies' keeps for later jobs.
name: companies

input:
  name: company
  file: data/companies.csv

references:
  # A company that is loaded again gets the number that it had.
  serial:
    sequence: company-numbers
    match:
      code: company.code

outputs:
  ids:
    xref: companies
    fields:
      old_id: company.code
      new_id: 1000 + serial.number
  companies:
    file: out/companies.csv
    fields:
      id: 1000 + serial.number
      name: company.name
      # A record sees what the ones before it wrote.
      parent_id: XREF_READ('companies', company.parent_code)

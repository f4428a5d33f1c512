# yaml-language-server: $schema=../schemas/topology.schema.json
# Run it after companies.yaml: each contact finds the new id of its company.
name: contacts

input:
  name: contact
  file: data/contacts.csv

references:
  company:
    xref: companies
    match:
      old_id: contact.company_code
    missing: reject

outputs:
  contacts:
    file: out/contacts.csv
    copy: [contact]
    except: [contact.company_code]
    fields:
      company_id: company.new_id

# yaml-language-server: $schema=../schemas/topology.schema.json
# A computed key: each visit with its member, by a nested email address in any letter case.
name: visits-by-email

input:
  name: visit
  file: data/visits.csv

references:
  member:
    file: data/members.jsonl
    types:
      member_id: BIGINT
      contact: ROW(email VARCHAR)
    match:
      LOWER(member.contact.email): LOWER(visit.email)

outputs:
  known:
    file: out/visits-known.csv
    fields:
      visit_id: visit.visit_id
      member_id: member.member_id

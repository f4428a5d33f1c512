# yaml-language-server: $schema=../schemas/topology.schema.json
# A lookup by range: each visit with the smallest CIDR block that contains its address.
name: visits-by-network

input:
  name: visit
  file: data/visits.csv
  types: {ip: INET}

references:
  network:
    file: data/networks.csv
    types: {block: INET}
    where: network.block >>= visit.ip
    multiple: first
    orderBy: [MASKLEN(network.block) DESC]

outputs:
  located:
    file: out/visits-located.csv
    copy: [visit]
    fields:
      site: COALESCE(network.site, 'outside')

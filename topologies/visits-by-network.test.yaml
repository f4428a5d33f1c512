topology: visits-by-network.yaml

tests:
  the longest prefix wins, in IPv4 and IPv6:
    references:
      network:
        - {block: 192.0.2.0/24, site: office}
        - {block: 192.0.2.128/25, site: guests}
        - {block: "2001:db8::/32", site: data centre}
    input:
      - {ip: 192.0.2.127}
      - {ip: 192.0.2.128}
      - {ip: "2001:DB8::1"}
      - {ip: 192.0.3.0}
    outputs:
      located:
        - {site: office}
        - {site: guests}
        - {site: data centre}
        - {site: outside}

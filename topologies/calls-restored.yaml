# yaml-language-server: $schema=../schemas/topology.schema.json
# Run it after calls-numbered.yaml: it gives the call records back as they were.
name: calls-restored

input:
  name: call
  file: out/calls.avro
  types: {phone: BIGINT, location: BIGINT, seconds: INT}

references:
  location:
    sequence: locations
    assign: false
    types: {lac: VARCHAR, ci: VARCHAR}
    match:
      number: call.location

outputs:
  calls:
    file: out/calls.csv
    fields:
      phone: CAST(call.phone AS VARCHAR)
      lac: location.lac
      ci: location.ci
      seconds: call.seconds

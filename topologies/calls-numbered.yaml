# yaml-language-server: $schema=../schemas/topology.schema.json
# Call records made small: the phone number as a BIGINT, and one number in place of the cell's (lac, ci).
name: calls-numbered

input:
  name: call
  file: data/calls.csv
  types:
    seconds: INT

references:
  location:
    sequence: locations
    match:
      lac: call.lac
      ci: call.ci

outputs:
  calls:
    file: out/calls.avro
    fields:
      phone: CAST(call.phone AS BIGINT)
      location: location.number
      seconds: call.seconds

# yaml-language-server: $schema=../schemas/topology.schema.json
# Looks a tenant up by a Kafka header, passes its region on as a header, and removes the caller's token.
name: tag-events

input:
  name: event
  topic: events
  types: {id: BIGINT}

references:
  tenant:
    topic: tenants
    types: {tenant_id: VARCHAR, name: VARCHAR, region: VARCHAR}
    match:
      tenant_id: _record.headers['tenant']

outputs:
  tagged:
    topic: tagged-events
    headers:
      region: tenant.region
      authorization: null
    copy: [event]
    fields:
      tenant: tenant.name

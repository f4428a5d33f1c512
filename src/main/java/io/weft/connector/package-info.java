/**
 * The places that Weft reads and writes, one package for each, and the interfaces that they implement.
 *
 * <p>A connector's {@link io.weft.topology.EndpointKind} reads its YAML into a {@link io.weft.connector.ConnectorEndpoint}.
 * That describes itself to the planner as a {@link io.weft.connector.ReferenceSource}, an {@link
 * io.weft.connector.InputSource} or an {@link io.weft.connector.OutputTarget}, which a run then opens.
 */
package io.weft.connector;

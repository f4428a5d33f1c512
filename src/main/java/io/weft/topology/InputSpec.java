package io.weft.topology;

import io.weft.topology.yaml.Node;
import org.jspecify.annotations.Nullable;

/** The topology's {@code input}. */
public record InputSpec(String name, Endpoint source, Node.@Nullable Scalar where) {}

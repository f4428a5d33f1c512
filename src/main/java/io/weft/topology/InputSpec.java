package io.weft.topology;

import io.weft.yaml.Node;
import org.jspecify.annotations.Nullable;

/** The mandatory pipe. */
public record InputSpec(String name, Endpoint source, Node.@Nullable Scalar where) {}

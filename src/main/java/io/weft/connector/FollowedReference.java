package io.weft.connector;

import io.weft.connector.kafka.Follower;
import io.weft.reference.Reference;
import java.util.List;

/** A reference whose store a fixed set of followers keeps current. */
public record FollowedReference(Reference rows, List<Follower> followers) implements OpenReference {}

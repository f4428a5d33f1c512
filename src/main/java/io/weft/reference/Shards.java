package io.weft.reference;

/** How a {@code distribution: partitioned} reference is divided: by its grouping key, into a fixed number of shards. */
public final class Shards {
    /** It divides evenly between 1, 2, 3, 4, 6, 8, 12 and 24 instances. Stored records depend on it. */
    public static final int COUNT = 24;

    private Shards() {}

    /** The low byte of the hash lays out a store, so it is left to vary within a shard. */
    public static int of(JoinKey key) {
        return (key.hashCode() >>> Byte.SIZE) % COUNT;
    }
}

package io.weft.reference;

/** How a {@code distribution: partitioned} reference is divided: by its grouping key, into a fixed number of shares. */
public final class Shares {
    /** It divides evenly between 1, 2, 3, 4, 6, 8, 12 and 24 instances. Stored records depend on it. */
    public static final int COUNT = 24;

    private Shares() {}

    /** The low byte of the hash lays out a store, so it is left to vary within a share. */
    public static int of(GroupKey key) {
        return (key.hashCode() >>> Byte.SIZE) % COUNT;
    }
}

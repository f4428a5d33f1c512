package io.weft.merge.group;

import io.weft.reference.KeyEncoding;
import java.util.Arrays;

/** A group's key in a hash map. Java's usual hash of bytes gives the keys of many numbers the same value. */
public final class GroupKey {
    private final byte[] bytes;
    private final int hash;

    public GroupKey(byte[] bytes) {
        this.bytes = bytes;
        this.hash = KeyEncoding.hash(bytes, 0, bytes.length);
    }

    byte[] bytes() {
        return bytes;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof GroupKey key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return hash;
    }
}

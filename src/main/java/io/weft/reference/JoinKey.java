package io.weft.reference;

import io.weft.record.BadValueException;
import io.weft.record.Texts;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The values of {@code match} for one lookup. Two keys are equal exactly when they match the same rows. */
public final class JoinKey implements LookupRequest {
    private final Object[] values;
    private final byte[] bytes;
    private final int hash;

    JoinKey(Object[] values, byte[] bytes) {
        this.values = values;
        this.bytes = bytes;
        this.hash = KeyEncoding.hash(bytes, 0, bytes.length);
    }

    @Override
    public JoinKey key() {
        return this;
    }

    @Override
    public List<Object> arguments() {
        return List.of();
    }

    /** One value for each part of the key. None is null. */
    public List<Object> values() {
        return Arrays.asList(values);
    }

    /** The key as {@link KeyEncoding} encodes it. The caller must not change the array. */
    public byte[] bytes() {
        return bytes;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof JoinKey key && Arrays.equals(bytes, key.bytes);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return Stream.of(values)
                .map(value -> BadValueException.quote(Texts.format(value)))
                .collect(Collectors.joining(", "));
    }
}

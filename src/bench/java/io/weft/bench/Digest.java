package io.weft.bench;

import com.google.common.hash.Hashing;
import java.util.Arrays;

/** Stands for a bag of rows, whatever their order. */
final class Digest {
    private long count;
    private long sum;

    static long hash(Object... row) {
        return Hashing.farmHashFingerprint64()
                .hashUnencodedChars(Arrays.toString(row))
                .asLong();
    }

    void add(Object... row) {
        addHash(hash(row));
    }

    void addHash(long hash) {
        count++;
        sum += hash;
    }

    long count() {
        return count;
    }

    void requireEqualTo(Digest expected, String contender) {
        if (count != expected.count || sum != expected.sum) {
            throw new IllegalStateException(
                    contender + " wrote other rows than expected: " + count + " for " + expected.count);
        }
    }
}

package io.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/** A checksum of rows or of messages, which does not depend on their order. */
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

    void addMessage(byte[] message) {
        addHash(Hashing.farmHashFingerprint64().hashBytes(message).asLong());
    }

    void addText(String text) {
        addMessage(text.getBytes(UTF_8));
    }

    /** Works on all cores. */
    static Digest of(int count, ObjIntConsumer<Digest> adder) {
        return IntStream.range(0, count).parallel().collect(Digest::new, adder, Digest::addAll);
    }

    synchronized void addAll(Digest other) {
        count += other.count;
        sum += other.sum;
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

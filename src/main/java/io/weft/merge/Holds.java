package io.weft.merge;

import java.util.List;
import java.util.function.Predicate;

/**
 * What a batch has to do with held records.
 *
 * @param now taken before the fence, so that no wait expires on a store that is behind
 * @param earlier one for each record if they are held ones being tried again, and else empty
 * @param keyIsHeld whether a record that is not in this batch is held under a Kafka key
 */
public record Holds(long now, List<Hold> earlier, Predicate<byte[]> keyIsHeld) {
    Hold of(int index) {
        return earlier.isEmpty() ? Hold.NONE : earlier.get(index);
    }
}

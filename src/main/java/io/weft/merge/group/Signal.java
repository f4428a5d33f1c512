package io.weft.merge.group;

import io.weft.record.ByteSink;
import java.util.stream.Stream;

/**
 * A control message in a topic of partial aggregates, which applies to all messages before it. It has no key, and its
 * value is the version and a letter.
 */
public enum Signal {
    /** A continuous run has started: write what a bounded run left unwritten. */
    CATCH_UP('C'),
    /** A bounded run's input has ended: write the groups that have changed. */
    WRITE_CHANGED('E'),
    /** A bounded run's input has ended, and the output is a file: write every group. */
    WRITE_ALL('A'),
    /** Does nothing. Once its offset is committed, all signals before it have been carried out. */
    PASS('P');

    private final char letter;

    Signal(char letter) {
        this.letter = letter;
    }

    public byte[] encode() {
        return new ByteSink().put(GroupLayout.VERSION).put(letter).toArray();
    }

    /**
     * Written by a {@link GroupStage} in the transaction of its groups. It has the offset up to which they include the
     * partial aggregates.
     */
    public static byte[] written(long before) {
        return new ByteSink().put(GroupLayout.VERSION).putUnsigned(before).toArray();
    }

    public static long writtenBefore(byte[] note) {
        return GroupLayout.open(note).getUnsigned();
    }

    public static Signal decode(byte[] message) {
        int letter = GroupLayout.open(message).get();
        return Stream.of(values())
                .filter(signal -> signal.letter == letter)
                .findFirst()
                .orElseThrow();
    }
}

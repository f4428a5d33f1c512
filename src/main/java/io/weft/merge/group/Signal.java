package io.weft.merge.group;

import io.weft.record.ByteSink;
import java.util.stream.Stream;

/** A message among the parts, about all that came before it. It has no key; its value is the version and a letter. */
public enum Signal {
    /** A continuous run has started: write what a bounded run left unwritten. */
    CATCH_UP('C'),
    /** A bounded run's input has ended: write the groups that have changed. */
    WRITE_CHANGED('E'),
    /** The same for a file, which must have every group. */
    WRITE_ALL('A'),
    /** Asks for nothing. Once it is committed, all signals before it have been obeyed. */
    PASS('P');

    private final char letter;

    Signal(char letter) {
        this.letter = letter;
    }

    public byte[] encode() {
        return new ByteSink().put(GroupLayout.VERSION).put(letter).toArray();
    }

    /** A {@link GroupStage} notes instead, in the transaction of its groups, the offset before which it had all parts. */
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

package io.weft.merge;

import io.weft.expression.Expression;
import io.weft.plan.OutputPlan;
import io.weft.record.Frame;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the mapped rows of one output into messages. Each connector has its own, and each is for one thread. */
public interface RowEncoder {
    /** A {@link Target} that the merge can write. */
    interface Factory {
        /** @param index the output's place in the plan, which its messages carry */
        RowEncoder encoder(OutputPlan output, int index, Destination destination);

        /** The old id and the new id that one of its messages writes, if the target is an xref list. */
        default Optional<Map.Entry<String, String>> listPair(Message message) {
            return Optional.empty();
        }
    }

    /**
     * @param frame what the row was mapped from, for the target's {@linkplain Target#key key}
     * @throws BadValueException if the target cannot hold the row
     */
    Message encode(Object[] row, Frame frame, RecordState state);

    /** The expressions that tell which earlier row a new one replaces. There are none if the target only appends. */
    default Stream<Expression> rowKey() {
        return Stream.empty();
    }

    /** Whether the input's Kafka key does that instead. */
    default boolean passesKeyOn() {
        return false;
    }

    /** The message that deletes the frame's row, or null if its key is null. It is asked only of a target that has a key. */
    default @Nullable Message encodeDelete(Frame frame, InputRecord record) {
        return null;
    }
}

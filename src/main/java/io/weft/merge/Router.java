package io.weft.merge;

import static java.util.Objects.requireNonNull;

import io.weft.failure.RunFailedException;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.record.BadValueException;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.record.Frame;
import io.weft.reference.GroupKey;
import io.weft.reference.KeyEncoding;
import io.weft.reference.Shares;
import org.jspecify.annotations.Nullable;

/**
 * Sends each input record to the share that has its rows of the partitioned references. It does no more than read the
 * key: whatever is wrong with a record is found, and counted, where it is merged.
 *
 * <p>Layout of a routed record: the version, {@value #VERSION}, and the record as {@link RawRecords} has it.
 */
public final class Router {
    private static final int VERSION = 1;

    private final InputStage input;
    private final ReferencePlan reference;
    private final KeyEncoding encoding;

    public Router(Plan plan) {
        this.input = new InputStage(plan);
        this.reference = plan.partitioned().orElseThrow();
        this.encoding = new KeyEncoding(reference.padded());
    }

    /** A record with no grouping key looks nothing up, so any share will do. */
    public int share(InputRecord record) {
        GroupKey key = input.read(record, null).frames.stream()
                .findFirst()
                .map(this::key)
                .orElse(null);
        return key == null ? record.partition() % Shares.COUNT : Shares.of(key);
    }

    private @Nullable GroupKey key(Frame frame) {
        try {
            return encoding.key(reference.keys().stream()
                    .map(part -> part.probe().evaluate(frame))
                    .toArray());
        } catch (BadValueException failure) {
            return null;
        }
    }

    public static byte[] wrap(InputRecord record) {
        return RawRecords.write(record, new ByteSink(record.size() + 64).put(VERSION))
                .toArray();
    }

    public static InputRecord unwrap(InputRecord routed) {
        ByteSource source = new ByteSource(requireNonNull(routed.value()));
        if (source.get() != VERSION) {
            throw new RunFailedException(
                    "The topic '" + routed.topic() + "' was written by a newer Weft. Run that one.");
        }
        return RawRecords.read(source);
    }
}

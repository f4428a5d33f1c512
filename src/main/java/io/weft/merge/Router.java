package io.weft.merge;

import static java.util.Objects.requireNonNull;

import io.weft.plan.Plan;
import io.weft.record.ByteSink;
import io.weft.record.ByteSource;
import io.weft.reference.JoinKey;
import io.weft.reference.Shards;
import io.weft.support.RunFailedException;

/**
 * Sends each input record to the shard that has its rows of the partitioned references. It does no more than read the
 * key: whatever is wrong with a record is found, and counted, where it is merged.
 *
 * <p>Layout of a routed record: the version, {@value #VERSION}, and the record as {@link RawRecords} has it.
 */
public final class Router {
    private static final int VERSION = 1;

    private final InputKeys keys;

    public Router(Plan plan) {
        this.keys = new InputKeys(plan, plan.partitioned().orElseThrow());
    }

    /** A record whose join key is null looks nothing up, so it can go to any shard. */
    public int shard(InputRecord record) {
        JoinKey key = keys.of(record);
        return key == null ? record.partition() % Shards.COUNT : Shards.of(key);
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

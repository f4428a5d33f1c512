package io.weft.connector.kafka;

import io.weft.format.Change;
import io.weft.format.MessageDecoder;
import io.weft.merge.count.ReferenceMeter;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.record.BadValueException;
import io.weft.store.Checkpoint;
import io.weft.store.RowFeed;
import io.weft.store.Stamp;
import io.weft.store.StoreUpdate;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the records of a reference topic to a store. It is safe on several threads, each with its own partitions. */
final class ChangeReader {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeReader.class);
    private static final int LOGGED_ONE_BY_ONE = 10;

    private final String name;
    private final MessageDecoder decoder;
    private final ReferenceMeter meter;
    private final Map<Integer, Stamp> truncates;

    /** Whether a row is of a shard that another instance keeps. */
    private final Predicate<Object[]> elsewhere;

    ChangeReader(
            ReferencePlan reference,
            Source.Topic source,
            ReferenceMeter meter,
            Map<Integer, Stamp> truncates,
            Predicate<Object[]> elsewhere) {
        this.elsewhere = elsewhere;
        this.name = reference.name();
        this.decoder = source.values().decoder(reference.projection());
        this.meter = meter;
        this.truncates = new ConcurrentHashMap<>(truncates);
    }

    Checkpoint checkpoint(Map<Integer, Long> positions) {
        return new Checkpoint(Map.copyOf(positions), Instant.now(), Map.copyOf(truncates));
    }

    /**
     * @param live null in a bulk load
     * @return false, with nothing done, if the record needs the stored row and this is a bulk load
     */
    boolean apply(ConsumerRecord<byte[], byte[]> record, RowFeed feed, @Nullable StoreUpdate live) {
        if (record.value() == null) {
            feed.tombstone(record.key(), record.offset());
            return true;
        }
        try {
            Change change = decoder.decode(record.value());
            long millis = record.timestamp();
            switch (change.action()) {
                case ROW -> feed.put(record.key(), change.values(), record.partition(), record.offset(), millis);
                case PARTIAL_ROW -> {
                    if (live == null) {
                        return false;
                    }
                    feed.put(
                            record.key(),
                            complete(record, change.values(), live),
                            record.partition(),
                            record.offset(),
                            millis);
                }
                case DELETE -> feed.delete(record.key(), change.values(), record.offset());
                case TRUNCATE ->
                    truncates.put(record.partition(), new Stamp(record.partition(), record.offset(), millis));
                case NONE -> {}
            }
        } catch (BadValueException unreadable) {
            // The row that it would have replaced is out of date, and a miss is safer than a wrong match.
            feed.tombstone(record.key(), record.offset());
            report(record, unreadable);
        }
        return true;
    }

    private Object[] complete(ConsumerRecord<byte[], byte[]> record, Object[] partial, StoreUpdate live) {
        Object[] row = Stream.of(partial)
                .map(value -> value == Change.UNAVAILABLE ? null : value)
                .toArray();
        if (elsewhere.test(row)) {
            return row;
        }
        Object[] stored = live.replacedBy(record.key(), row)
                .orElseThrow(() -> new BadValueException("it leaves out a value that no earlier event has given"));
        Arrays.setAll(row, field -> partial[field] == Change.UNAVAILABLE ? stored[field] : partial[field]);
        return row;
    }

    /** The first few are logged, and then ever fewer. */
    private void report(ConsumerRecord<byte[], byte[]> record, BadValueException unreadable) {
        long count = meter.countUnreadable();
        if (count <= LOGGED_ONE_BY_ONE || Long.bitCount(count) == 1) {
            LOG.warn(
                    "Reference {}: unreadable row at topic {}, partition {}, offset {} ({} so far): {}",
                    name,
                    record.topic(),
                    record.partition(),
                    record.offset(),
                    count,
                    unreadable.getMessage());
        }
    }
}

package io.weft.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;

/** A random topic, what compaction leaves of it, and the rows that it stands for, worked out in the plainest way. */
record TopicHistory(Shape shape, List<Event> events) {
    /** One pool for Kafka keys, ids and join keys, so that each often spells another. */
    static final List<String> NAMES =
            Arrays.asList("7", "007", "-7", "", "a", "99999999999999999999", "é".repeat(300), null);

    record Shape(int partitions, boolean hasId, boolean compacted, boolean changeEvents) {}

    enum Kind {
        ROW,
        TOMBSTONE,
        /** Its id and join key can be read. */
        UNREADABLE,
        /** Nothing of it can be read. */
        GARBAGE,
        TRUNCATE
    }

    record Event(Kind kind, Stamp stamp, String key, String id, String joinKey, int value) {
        /** As a {@code where} would. */
        boolean isFiltered() {
            return kind == Kind.ROW && value % 7 == 0;
        }

        boolean removesRow() {
            return kind == Kind.TOMBSTONE || isFiltered() || (kind != Kind.GARBAGE && joinKey == null);
        }

        void feed(RowFeed feed) {
            byte[] kafkaKey = key == null ? null : key.getBytes(UTF_8);
            Object[] row = {joinKey, id, value};
            switch (kind) {
                case ROW -> feed.put(kafkaKey, row, stamp.partition(), stamp.offset(), stamp.millis());
                case TOMBSTONE -> feed.tombstone(kafkaKey, stamp);
                case UNREADABLE -> feed.putUnreadable(kafkaKey, row, stamp, "bad");
                case GARBAGE -> feed.putUnreadable(kafkaKey, null, stamp, "garbage");
                case TRUNCATE -> feed.truncate(stamp);
            }
        }
    }

    static TopicHistory random(Random random) {
        Shape shape =
                new Shape(1 + random.nextInt(4), random.nextBoolean(), random.nextBoolean(), random.nextBoolean());
        // Timestamps tie and run backwards, except where they also order a row against a record with another id.
        boolean inOrder = shape.hasId() || shape.changeEvents();
        long[] offsets = new long[shape.partitions()];
        List<Event> events = new ArrayList<>();
        for (int value = 0, count = random.nextInt(80); value < count; value++) {
            int partition = random.nextInt(shape.partitions());
            Stamp stamp = new Stamp(
                    partition, offsets[partition] += 1 + random.nextInt(2), inOrder ? value : random.nextInt(20));
            Kind kind = switch (random.nextInt(30)) {
                case 0, 1, 2, 3, 4 -> Kind.TOMBSTONE;
                case 5, 6 -> Kind.UNREADABLE;
                case 7 -> Kind.GARBAGE;
                case 8 -> shape.changeEvents() ? Kind.TRUNCATE : Kind.ROW;
                default -> Kind.ROW;
            };
            String key =
                    NAMES.get(random.nextInt(NAMES.size() - (shape.compacted() || kind == Kind.TOMBSTONE ? 1 : 0)));
            // An id that two keys of a compacted topic share would come back when the later one is compacted away.
            String id =
                    shape.compacted() ? key + "+".repeat(random.nextInt(2)) : random.nextBoolean() ? key : pick(random);
            events.add(new Event(
                    kind,
                    stamp,
                    kind == Kind.TRUNCATE ? null : key,
                    id,
                    random.nextBoolean() ? key : pick(random),
                    value));
        }
        return new TopicHistory(shape, events);
    }

    private static String pick(Random random) {
        return NAMES.get(random.nextInt(NAMES.size()));
    }

    /** The events in an order in which a consumer could get them: only each partition's own order is kept. */
    List<Event> shuffled(Random random) {
        List<Integer> turns =
                events.stream().map(event -> event.stamp().partition()).collect(Collectors.toList());
        Collections.shuffle(turns, random);
        if (random.nextBoolean()) {
            turns.sort(Comparator.reverseOrder());
        }
        Map<Integer, Deque<Event>> left = events.stream()
                .collect(Collectors.groupingBy(
                        event -> event.stamp().partition(), Collectors.toCollection(ArrayDeque::new)));
        return turns.stream().map(partition -> left.get(partition).remove()).toList();
    }

    /** What the cleaner leaves, once it has come to some offset of each partition. */
    TopicHistory compacted(Random random) {
        long cleaned = shape.compacted() ? random.nextInt(120) : 0;
        return new TopicHistory(
                shape,
                events.stream()
                        .filter(event -> event.key() == null
                                || events.stream()
                                        .noneMatch(later -> event.key().equals(later.key())
                                                && later.stamp().partition()
                                                        == event.stamp().partition()
                                                && later.stamp().offset()
                                                        > event.stamp().offset()
                                                && later.stamp().offset() < cleaned))
                        .toList());
    }

    /** The events that stand for a row now. */
    List<Event> current() {
        Map<Object, Map<Integer, Event>> lastOfEachPartition = new HashMap<>();
        for (Event event : events) {
            if (event.kind() != Kind.TRUNCATE && !(shape.hasId() && event.kind() == Kind.TOMBSTONE)) {
                String id = !shape.hasId() ? event.key() : event.kind() == Kind.GARBAGE ? null : event.id();
                lastOfEachPartition
                        .computeIfAbsent(id == null ? event.stamp() : id, unused -> new HashMap<>())
                        .put(event.stamp().partition(), event);
            }
        }
        return lastOfEachPartition.values().stream()
                .map(last -> Collections.max(
                        last.values(),
                        Comparator.<Event>comparingLong(event -> event.stamp().millis())
                                .thenComparing(event -> !event.removesRow())
                                .thenComparing(event -> event.stamp().partition())))
                .filter(event -> !event.removesRow() && events.stream().noneMatch(later -> ends(later, event)))
                .toList();
    }

    private boolean ends(Event later, Event row) {
        boolean sameKey = shape.hasId() && row.key() != null && row.key().equals(later.key());
        return later.value() > row.value()
                && (later.kind() == Kind.TRUNCATE
                        || (sameKey
                                && (later.kind() == Kind.TOMBSTONE
                                        || shape.compacted()
                                        || row.kind() == Kind.GARBAGE)));
    }
}

package io.weft.bench;

import java.io.IOException;
import java.util.BitSet;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;

/** Call records whose phone number becomes a BIGINT and whose cell becomes a number, on four partitions at once, and back. */
record SequenceRuns(Lab lab, int calls, int locations) {
    private static final String HEAP = "512m";
    private static final Schema CALL = SchemaBuilder.record("Call")
            .fields()
            .requiredString("phone")
            .requiredString("lac")
            .requiredString("ci")
            .requiredLong("seconds")
            .endRecord();
    private static final Schema NUMBERED = SchemaBuilder.record("Numbered")
            .fields()
            .requiredLong("phone")
            .requiredLong("location")
            .requiredLong("seconds")
            .endRecord();

    /** The first calls go through every location once. */
    private Object[] call(int number) {
        SplittableRandom random = new SplittableRandom(number);
        int location = number < locations ? number : random.nextInt(locations);
        return new Object[] {
            String.valueOf(13_800_000_000L + random.nextInt(100_000_000)),
            String.valueOf(10_000 + location / 300),
            String.valueOf(20_000 + location % 300 * 131),
            random.nextLong(600)
        };
    }

    String run() throws IOException, InterruptedException {
        RowTopic input = RowTopic.create(lab, "calls", CALL);
        RowTopic numbered = RowTopic.create(lab, "numbered", NUMBERED);
        RowTopic restored = RowTopic.create(lab, "restored", CALL);
        long before = input.fill(calls, this::call);
        double numbering = numbered.writeBy(HEAP, """
                input: {name: c, %s}
                references:
                  loc: {sequence: %s, match: {lac: c.lac, ci: c.ci}}
                outputs:
                  out: {%s, fields: {phone: CAST(c.phone AS BIGINT), location: loc.number, seconds: c.seconds}}
                """.formatted(input.place(), input.name(), numbered.place()));
        double restoring = restored.writeBy(HEAP, """
                input: {name: c, %s}
                references:
                  loc: {sequence: %s, assign: false, types: {lac: VARCHAR, ci: VARCHAR}, match: {number: c.location}}
                outputs:
                  out: {%s, fields: {phone: CAST(c.phone AS VARCHAR), lac: loc.lac, ci: loc.ci, seconds: c.seconds}}
                """.formatted(numbered.place(), input.name(), restored.place()));
        BitSet numbers = new BitSet();
        long after = numbered.read(row -> numbers.set(Math.toIntExact((Long) row[1])))
                .bytes();
        int distinct = Math.min(calls, locations);
        if (numbers.cardinality() != distinct || numbers.nextClearBit(1) != distinct + 1) {
            throw new IllegalStateException("The numbers are not 1 to " + distinct);
        }
        Digest expected = new Digest();
        IntStream.range(0, calls).mapToObj(this::call).forEach(expected::add);
        restored.check(expected);
        return String.format(
                Locale.ROOT,
                "%,d calls over %,d locations: numbered with no gap in %.1f s, restored exactly in %.1f s; Avro %.1f MB before, %.1f MB after",
                calls,
                distinct,
                numbering,
                restoring,
                before / 1e6,
                after / 1e6);
    }
}

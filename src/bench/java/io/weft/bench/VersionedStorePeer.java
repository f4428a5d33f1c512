package io.weft.bench;

import io.weft.format.Format;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.Stores;

/** Kafka Streams joining each trade with the rate of its time, from a versioned store that holds only the rates. */
public final class VersionedStorePeer {
    private static final Duration HISTORY = Duration.ofDays(40);
    private static final Duration SEGMENT = Duration.ofDays(1);
    private static final Schema TICK = SchemaBuilder.record("Tick")
            .fields()
            .requiredString("since")
            .requiredLong("rate")
            .endRecord();
    private static final Schema TRADE = SchemaBuilder.record("Trade")
            .fields()
            .requiredLong("id")
            .requiredString("traded")
            .endRecord();
    private static final Schema PRICED = SchemaBuilder.record("Priced")
            .fields()
            .requiredLong("id")
            .requiredLong("rate")
            .endRecord();

    private VersionedStorePeer() {}

    /** Writes to the topic of the name. */
    static ProcessBuilder process(Lab lab, Shape ticks, String name) {
        return lab.java(
                Contender.HEAP,
                name,
                VersionedStorePeer.class,
                lab.cluster().settings().bootstrapServer(),
                name,
                lab.state(name).toString(),
                ticks.references().get(0).topic(),
                ticks.input().topic(),
                String.valueOf(ticks.input().count()));
    }

    /** Arguments: bootstrap server, name, state folder, ticks topic, trades topic, trades. */
    public static void main(String[] arguments) throws InterruptedException {
        CountDownLatch left = new CountDownLatch(Integer.parseInt(arguments[5]));
        StreamsBuilder builder = new StreamsBuilder();
        KTable<String, Long> rates = builder.stream(arguments[3], Consumed.with(Serdes.String(), Serdes.ByteArray()))
                .processValues(() -> new Timed(TICK, 0, 1))
                .toTable(Materialized.<String, Long>as(
                                Stores.persistentVersionedKeyValueStore("rates", HISTORY, SEGMENT))
                        .withKeySerde(Serdes.String())
                        .withValueSerde(Serdes.Long())
                        .withLoggingDisabled());
        ThreadLocal<Codec> priced = ThreadLocal.withInitial(() -> new Codec(Format.JSON, PRICED));
        // The trades were published after the ticks, so Kafka Streams reads all of a partition's ticks first.
        builder.stream(arguments[4], Consumed.with(Serdes.String(), Serdes.ByteArray()))
                .peek((currency, trade) -> left.countDown())
                .processValues(() -> new Timed(TRADE, 1, 0))
                .join(rates, (id, rate) -> priced.get().encode(id, rate))
                .to(arguments[1], Produced.with(Serdes.String(), Serdes.ByteArray()));
        StreamsPeer.run(builder, StreamsPeer.properties(arguments[0], arguments[1], arguments[2]), left);
    }

    /** Decodes a message once, to a number that carries the time in the message as its timestamp. */
    private static final class Timed extends ContextualFixedKeyProcessor<String, byte[], Long> {
        private final Codec codec;
        private final int timeField;
        private final int numberField;

        Timed(Schema schema, int timeField, int numberField) {
            this.codec = new Codec(Format.JSON, schema);
            this.timeField = timeField;
            this.numberField = numberField;
        }

        @Override
        public void process(FixedKeyRecord<String, byte[]> record) {
            Object[] values = codec.decode(record.value());
            context()
                    .forward(record.withValue((Long) values[numberField])
                            .withTimestamp(
                                    Instant.parse((String) values[timeField]).toEpochMilli()));
        }
    }
}

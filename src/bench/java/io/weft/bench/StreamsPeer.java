package io.weft.bench;

import io.weft.format.Format;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;

/** The stock Kafka Streams joins, tuned, exactly once. Accounts are stored as they come, and decoded only when joined. */
public final class StreamsPeer {
    private StreamsPeer() {}

    /** Arguments: GLOBAL or TABLE, bootstrap server, name, state folder, scenario, accounts, payments. */
    public static void main(String[] arguments) throws InterruptedException {
        Workload workload = new Workload(
                Scenario.valueOf(arguments[4]), Integer.parseInt(arguments[5]), Integer.parseInt(arguments[6]));
        Properties properties = properties(arguments[1], arguments[2], arguments[3]);
        StreamsBuilder builder = new StreamsBuilder();
        CountDownLatch left = new CountDownLatch(workload.payments());
        KStream<byte[], byte[]> payments =
                builder.<byte[], byte[]>stream(workload.paymentsTopic()).peek((key, value) -> left.countDown());
        ThreadLocal<Joiner> joiners = ThreadLocal.withInitial(() -> new Joiner(workload.format()));
        ValueJoiner<byte[], byte[], byte[]> join =
                (payment, account) -> joiners.get().join(payment, account);
        KStream<byte[], byte[]> joined = workload.scenario() == Scenario.ONE_TO_MANY
                ? AccountsByCustomer.join(builder, workload.accountsTopic(), payments, join)
                : arguments[0].equals("GLOBAL")
                        ? payments.leftJoin(
                                builder.<byte[], byte[]>globalTable(workload.accountsTopic()),
                                (key, payment) -> key,
                                join)
                        : payments.leftJoin(builder.table(workload.accountsTopic(), Materialized.as("accounts")), join);
        joined.to(arguments[2]);
        run(builder, properties, left);
    }

    /** Until no record is left. Closing finishes the one at hand, and commits. */
    static void run(StreamsBuilder builder, Properties properties, CountDownLatch left) throws InterruptedException {
        try (KafkaStreams streams = new KafkaStreams(builder.build(properties), properties)) {
            streams.setUncaughtExceptionHandler(failure -> {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
                return null;
            });
            streams.start();
            left.await();
        }
    }

    static Properties properties(String bootstrapServer, String name, String state) {
        Properties properties = new Properties();
        properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServer);
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, name);
        properties.put(StreamsConfig.STATE_DIR_CONFIG, state);
        properties.put(
                StreamsConfig.NUM_STREAM_THREADS_CONFIG, Runtime.getRuntime().availableProcessors());
        properties.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        properties.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, StreamsConfig.OPTIMIZE);
        properties.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
        properties.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
        properties.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1000);
        properties.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
        properties.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, Roomy.class);
        properties.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 10_000);
        properties.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 4 << 20);
        properties.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
        properties.put(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10);
        properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
        // A transaction that timed out would be replayed, and counted twice towards the end.
        properties.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 120_000);
        return properties;
    }

    private static final class Joiner {
        private final Codec payments;
        private final Codec accounts;
        private final Codec enriched;

        Joiner(Format format) {
            payments = new Codec(format, Workload.PAYMENT, "payment_id", "acct_no", "cents");
            accounts = new Codec(format, Workload.ACCOUNT, "name", "branch_code");
            enriched = new Codec(format, Workload.ENRICHED);
        }

        byte[] join(byte[] payment, byte[] account) {
            Object[] left = payments.decode(payment);
            Object[] right = account == null ? new Object[2] : accounts.decode(account);
            return enriched.encode(left[0], left[1], left[2], right[0], right[1]);
        }
    }

    /** One 256 MB block cache, and 64 MB write buffers. */
    public static final class Roomy implements RocksDBConfigSetter {
        private static final Cache CACHE = new LRUCache(256L << 20);

        @Override
        public void setConfig(String store, Options options, Map<String, Object> configuration) {
            options.setTableFormatConfig(((BlockBasedTableConfig) options.tableFormatConfig()).setBlockCache(CACHE));
            options.setWriteBufferSize(64L << 20);
        }

        @Override
        public void close(String store, Options options) {}
    }
}

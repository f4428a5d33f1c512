package io.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.Format;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * The one-to-many join by hand, since the stock ones have none: a global store keyed by customer and account, read by
 * prefix. It does not follow an account that moves to another customer, which spares it an index.
 */
final class AccountsByCustomer {
    private static final String STORE = "accounts";

    private AccountsByCustomer() {}

    static KStream<byte[], byte[]> join(
            StreamsBuilder builder,
            String accounts,
            KStream<byte[], byte[]> payments,
            ValueJoiner<byte[], byte[], byte[]> joiner) {
        builder.addGlobalStore(
                Stores.keyValueStoreBuilder(
                                Stores.persistentKeyValueStore(STORE), Serdes.ByteArray(), Serdes.ByteArray())
                        .withLoggingDisabled(),
                accounts,
                Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()),
                Loader::new);
        return payments.processValues(() -> new ContextualFixedKeyProcessor<byte[], byte[], byte[]>() {
            @Override
            public void process(FixedKeyRecord<byte[], byte[]> payment) {
                KeyValueStore<byte[], byte[]> store = context().getStateStore(STORE);
                try (KeyValueIterator<byte[], byte[]> rows =
                        store.prefixScan(payment.key(), Serdes.ByteArray().serializer())) {
                    rows.forEachRemaining(
                            row -> context().forward(payment.withValue(joiner.apply(payment.value(), row.value))));
                }
            }
        });
    }

    private static final class Loader extends ContextualProcessor<byte[], byte[], Void, Void> {
        private final Codec customers = new Codec(Format.AVRO, Workload.ACCOUNT, "customer_id");

        @Override
        public void process(Record<byte[], byte[]> account) {
            byte[] customer = customers.decode(account.value())[0].toString().getBytes(UTF_8);
            context()
                    .<KeyValueStore<byte[], byte[]>>getStateStore(STORE)
                    .put(ArrayUtils.addAll(customer, account.key()), account.value());
        }
    }
}

package io.weft.runtime.streams;

import static java.util.Objects.requireNonNull;

import io.weft.store.StoreMemory;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.Options;

/**
 * Makes Kafka Streams' RocksDB stores share the process's memory budget. Kafka Streams creates this class by its name,
 * so the budget is passed as a property.
 */
public final class BudgetedStores implements RocksDBConfigSetter {
    private static final String MEMORY = "weft.store.memory";

    static void configure(Properties properties, StoreMemory memory) {
        properties.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, BudgetedStores.class);
        memory.loadLibrary();
        properties.put(MEMORY, memory);
    }

    @Override
    public void setConfig(String store, Options options, Map<String, Object> properties) {
        ((StoreMemory) requireNonNull(properties.get(MEMORY))).charge(options);
    }

    @Override
    public void close(String store, Options options) {
        // The budget outlives the store.
    }
}

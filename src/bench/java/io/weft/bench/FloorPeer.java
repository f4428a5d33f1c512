package io.weft.bench;

import com.google.common.collect.Maps;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.ClusterSettings;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.RangeReader;
import io.weft.connector.kafka.Topics;
import io.weft.support.Retrier;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads topics to their ends with a thread for each core, and does nothing with the records. */
public final class FloorPeer {
    private FloorPeer() {}

    /** Arguments: the bootstrap server, and the topics. */
    public static void main(String[] arguments) {
        int threads = Runtime.getRuntime().availableProcessors();
        try (Cluster cluster = Cluster.connect(new ClusterSettings(arguments[0], Map.of()), Retrier.endless(), false)) {
            for (String topic : List.of(arguments).subList(1, arguments.length)) {
                Map<Integer, Long> ends =
                        new Offsets(cluster, new Topics(cluster).require(topic, "the floor")).lastStableOffsets();
                IntStream.range(0, threads).parallel().forEach(thread -> {
                    try (RangeReader reader = new RangeReader(cluster, topic)) {
                        reader.read(
                                Map.of(),
                                Maps.filterKeys(ends, partition -> partition % threads == thread),
                                record -> {});
                    }
                });
            }
        }
    }
}

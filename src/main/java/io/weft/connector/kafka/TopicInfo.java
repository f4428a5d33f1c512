package io.weft.connector.kafka;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** A topic as it is now. One that is deleted and made again has another id. */
public record TopicInfo(String name, Uuid id, int partitionCount) {
    public List<TopicPartition> partitions() {
        return IntStream.range(0, partitionCount)
                .mapToObj(partition -> new TopicPartition(name, partition))
                .toList();
    }

    /** Enough of the id to tell it from an earlier topic of its name, in what is named after it. */
    public String shortId() {
        return HexFormat.of().toHexDigits(id.getLeastSignificantBits());
    }
}

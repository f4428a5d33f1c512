package io.weft.bench;

import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.streams.StreamsBuilder;

/** Kafka Streams copying a topic exactly once, with no decoding. No merge on Kafka Streams can be quicker. */
public final class CopyPeer {
    private CopyPeer() {}

    /** Copies to the topic of the name. */
    static ProcessBuilder process(Lab lab, Dataset input, String name) {
        return lab.java(
                Contender.HEAP,
                name,
                CopyPeer.class,
                lab.cluster().settings().bootstrapServer(),
                name,
                lab.state(name).toString(),
                input.topic(),
                String.valueOf(input.count()));
    }

    /** Arguments: bootstrap server, name, state folder, input topic, records. */
    public static void main(String[] arguments) throws InterruptedException {
        CountDownLatch left = new CountDownLatch(Integer.parseInt(arguments[4]));
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(arguments[3]).peek((key, value) -> left.countDown()).to(arguments[1]);
        Properties properties = StreamsPeer.properties(arguments[0], arguments[1], arguments[2]);
        // Closing waits for the fetch that is out, which would add half a second that Weft does not spend.
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50);
        StreamsPeer.run(builder, properties, left);
    }
}

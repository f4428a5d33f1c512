package io.weft.bench;

import io.weft.format.Format;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;

/** A Kafka Streams app that sends one prepared query for each record. Each stream thread has a connection of its own. */
public final class LookupPeer {
    private LookupPeer() {}

    /** Arguments: bootstrap server, name, state folder, input topic, payments, JDBC URL, connections. */
    public static void main(String[] arguments) throws InterruptedException {
        Properties properties = StreamsPeer.properties(arguments[0], arguments[1], arguments[2]);
        properties.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, Integer.parseInt(arguments[6]));
        ThreadLocal<Lookup> lookups = ThreadLocal.withInitial(() -> new Lookup(arguments[5]));
        CountDownLatch left = new CountDownLatch(Integer.parseInt(arguments[4]));
        StreamsBuilder builder = new StreamsBuilder();
        builder.<byte[], byte[]>stream(arguments[3])
                .mapValues(payment -> lookups.get().enrich(payment))
                .peek((key, value) -> left.countDown())
                .to(arguments[1]);
        StreamsPeer.run(builder, properties, left);
    }

    private static final class Lookup {
        private final Codec payments = new Codec(Format.AVRO, Workload.PAYMENT, "payment_id", "acct_no", "cents");
        private final Codec enriched = new Codec(Format.AVRO, Workload.ENRICHED);
        private final PreparedStatement query;

        Lookup(String url) {
            try {
                query = DriverManager.getConnection(url)
                        .prepareStatement("SELECT name, branch_code FROM account WHERE account_id = ?");
            } catch (SQLException failure) {
                throw new IllegalStateException(failure);
            }
        }

        byte[] enrich(byte[] message) {
            Object[] payment = payments.decode(message);
            try {
                query.setString(1, payment[1].toString());
                try (ResultSet account = query.executeQuery()) {
                    boolean found = account.next();
                    return enriched.encode(
                            payment[0],
                            payment[1],
                            payment[2],
                            found ? account.getString(1) : null,
                            found ? account.getString(2) : null);
                }
            } catch (SQLException failure) {
                throw new IllegalStateException(failure);
            }
        }
    }
}

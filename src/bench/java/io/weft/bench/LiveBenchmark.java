package io.weft.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.Format;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "live", description = "A continuous run: its latency with the reference changing, and its restarts.")
final class LiveBenchmark implements Callable<Integer> {
    /** One account is written again for so many payments. */
    private static final int PAYMENTS_A_CHANGE = 10;

    @Option(names = "--accounts")
    private int accounts = 20_000_000;

    @Option(names = "--rate", description = "Payments a second.")
    private int rate = 10_000;

    @Option(names = "--seconds", description = "Of the warm-up, and of the measured round.")
    private int seconds = 30;

    @Option(names = "--restarts", description = "How many after a kill, and as many after SIGTERM.")
    private int restarts = 3;

    private Lab lab;
    private Workload workload;
    private RowTopic input;
    private RowTopic output;
    private int sent;

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Lab opened = new Lab();
                KafkaConsumer<byte[], byte[]> consumer = opened.cluster().newConsumer(Map.of())) {
            lab = opened;
            workload = new Workload(Scenario.AVRO, accounts, 0);
            workload.publishAccounts(lab);
            input = RowTopic.create(lab, "live-payments", Workload.PAYMENT);
            output = RowTopic.create(lab, "live", Workload.ENRICHED);
            consumer.assign(output.offsets().topic().partitions());
            consumer.seekToBeginning(consumer.assignment());
            lab.warm(List.of(workload.accountsTopic()));
            Process weft = start();
            round(consumer, 1);
            round(consumer, rate * seconds);
            long[] latencies = round(consumer, rate * seconds);
            Lab.print(
                    "input to committed output at %,d payments and %,d account changes a second: p50 %.0f ms, p99 %.0f ms, most %.0f ms",
                    rate,
                    rate / PAYMENTS_A_CHANGE,
                    latencies[latencies.length / 2] / 1e6,
                    latencies[latencies.length * 99 / 100] / 1e6,
                    latencies[latencies.length - 1] / 1e6);
            for (int restart = 0; restart < 2 * restarts; restart++) {
                boolean killed = restart % 2 == 0;
                // The end comes in the middle of traffic, so that a kill leaves a transaction open.
                CompletableFuture<?> traffic = CompletableFuture.runAsync(() -> send(rate, System.nanoTime()));
                Thread.sleep(500);
                (killed ? weft.destroyForcibly() : Lab.terminate(weft)).waitFor();
                traffic.join();
                long began = System.nanoTime();
                weft = start();
                await(consumer, sent - 1);
                Lab.print(
                        "restart after %s, to the committed output of the last payment: %.1f s",
                        killed ? "kill -9" : "SIGTERM", (System.nanoTime() - began) / 1e9);
            }
            Lab.terminate(weft).waitFor();
            output.check(new Workload(Scenario.AVRO, accounts, sent).expected());
            output.delete();
            input.delete();
        }
        return 0;
    }

    private Process start() throws IOException {
        return lab.weft(
                        Contender.HEAP,
                        output.name(),
                        "run",
                        workload.topology(lab.folder(), output.name()).toString(),
                        "--set",
                        "input.topic=" + input.name(),
                        "--http",
                        "127.0.0.1:0")
                .start();
    }

    /** The sorted latencies in nanoseconds, each from when its payment was due. */
    private long[] round(KafkaConsumer<byte[], byte[]> consumer, int count) {
        int first = sent;
        long began = System.nanoTime();
        CompletableFuture<?> traffic = CompletableFuture.runAsync(() -> send(count, began));
        Codec codec = new Codec(Format.AVRO, Workload.ENRICHED, "payment_id");
        long[] latencies = new long[count];
        for (int seen = 0; seen < count; ) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
                latencies[seen++] = System.nanoTime() - due(began, (Long) codec.decode(record.value())[0] - first);
            }
        }
        traffic.join();
        Arrays.sort(latencies);
        return latencies;
    }

    private void await(KafkaConsumer<byte[], byte[]> consumer, long payment) {
        Codec codec = new Codec(Format.AVRO, Workload.ENRICHED, "payment_id");
        for (boolean found = false; !found; ) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
                found |= codec.decode(record.value())[0].equals(payment);
            }
        }
    }

    private long due(long began, long index) {
        return began + index * TimeUnit.SECONDS.toNanos(1) / rate;
    }

    /** An account is written as it was, so that the topic still serves other benchmarks. */
    private void send(int count, long began) {
        Codec payments = new Codec(Format.AVRO, Workload.PAYMENT);
        Codec rows = new Codec(Format.AVRO, Workload.ACCOUNT);
        try (KafkaProducer<byte[], byte[]> producer =
                lab.cluster().newProducer(Map.of(ProducerConfig.LINGER_MS_CONFIG, 5))) {
            for (int index = 0; index < count; index++, sent++) {
                while (System.nanoTime() < due(began, index)) {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
                }
                if (index % PAYMENTS_A_CHANGE == 0) {
                    Object[] account = Workload.account(sent * Workload.SHUFFLE % accounts);
                    producer.send(new ProducerRecord<>(
                            workload.accountsTopic(), account[0].toString().getBytes(UTF_8), rows.encode(account)));
                }
                Object[] payment = workload.payment(sent);
                producer.send(new ProducerRecord<>(
                        input.name(), payment[1].toString().getBytes(UTF_8), payments.encode(payment)));
            }
        }
    }
}

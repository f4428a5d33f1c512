package io.weft.bench;

import io.weft.bench.Dataset.Message;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;

/** Lookups as of a time and by range, each with a lookup by equal keys that reads the same topics and gives the same rows. */
final class OrderedShapes {
    private static final Instant FIRST_TICK = Instant.parse("2026-01-01T00:00:00Z");
    private static final int CURRENCIES = 8;
    private static final int ADDRESSES_PER_RANGE = 4000;

    private OrderedShapes() {}

    /**
     * Trades at random times, against a rate for each minute. Both topics are keyed by currency, as a Kafka Streams join needs.
     *
     * @param lookup the settings by which {@code tick} is looked up for {@code trade}
     */
    static Shape ticks(int versions, int records, String lookup) {
        Dataset ticks = new Dataset("ticks-" + versions, CURRENCIES * versions, number -> {
            String currency = "C" + number % CURRENCIES;
            return new Message(
                    currency,
                    "{\"currency\":\"" + currency + "\",\"since\":\""
                            + FIRST_TICK.plusSeconds(60L * (number / CURRENCIES)) + "\",\"rate\":" + number + "}");
        });
        IntFunction<Integer> tickOf = number -> new SplittableRandom(number).nextInt(ticks.count());
        Dataset trades = new Dataset("trades-" + versions + "-" + records, records, number -> {
            int tick = tickOf.apply(number);
            String currency = "C" + tick % CURRENCIES;
            Instant minute = FIRST_TICK.plusSeconds(60L * (tick / CURRENCIES));
            return new Message(
                    currency,
                    "{\"id\":" + number + ",\"currency\":\"" + currency + "\",\"traded\":\""
                            + minute.plusSeconds(number % 60) + "\",\"tick\":\"" + minute + "\"}");
        });
        String topology = """
                name: ${NAME}
                input: {name: trade, topic: %s, types: {id: BIGINT, currency: VARCHAR, traded: TIMESTAMPTZ, tick: TIMESTAMPTZ}}
                references:
                  tick: {topic: %s, types: {currency: VARCHAR, since: TIMESTAMPTZ, rate: BIGINT}, %s}
                outputs:
                  out: {topic: "${NAME}", fields: {id: trade.id, rate: tick.rate}}
                """.formatted(trades.topic(), ticks.topic(), lookup);
        return shape(
                trades, ticks, topology, number -> "{\"id\":" + number + ",\"rate\":" + tickOf.apply(number) + "}");
    }

    /**
     * Visits from random addresses, against ranges of addresses that were published in no order.
     *
     * @param lookup the settings by which {@code network} is looked up for {@code visit}
     */
    static Shape ranges(int ranges, int records, String lookup) {
        Dataset networks = new Dataset("networks-" + ranges, ranges, number -> {
            long range = number * Workload.SHUFFLE % ranges;
            long low = range * ADDRESSES_PER_RANGE;
            return new Message(
                    String.valueOf(low),
                    "{\"low\":" + low + ",\"high\":" + (low + ADDRESSES_PER_RANGE - 1) + ",\"place\":\"P" + range % 9973
                            + "\"}");
        });
        IntFunction<Long> address =
                number -> new SplittableRandom(number).nextLong((long) ranges * ADDRESSES_PER_RANGE);
        Dataset visits = new Dataset("visits-" + ranges + "-" + records, records, number -> {
            long ip = address.apply(number);
            return new Message(
                    String.valueOf(number),
                    "{\"id\":" + number + ",\"ip\":" + ip + ",\"low\":" + (ip - ip % ADDRESSES_PER_RANGE) + "}");
        });
        String topology = """
                name: ${NAME}
                input: {name: visit, topic: %s, types: {id: BIGINT, ip: BIGINT, low: BIGINT}}
                references:
                  network: {topic: %s, types: {low: BIGINT, high: BIGINT, place: VARCHAR}, %s}
                outputs:
                  out: {topic: "${NAME}", fields: {id: visit.id, place: network.place}}
                """.formatted(visits.topic(), networks.topic(), lookup);
        return shape(
                visits,
                networks,
                topology,
                number -> "{\"id\":" + number + ",\"place\":\"P" + address.apply(number) / ADDRESSES_PER_RANGE % 9973
                        + "\"}");
    }

    private static Shape shape(Dataset input, Dataset reference, String topology, IntFunction<String> output) {
        return new Shape(
                Shape.Kind.STREAMING,
                input,
                List.of(reference),
                topology,
                () -> Digest.of(input.count(), (digest, number) -> digest.addText(output.apply(number))));
    }
}

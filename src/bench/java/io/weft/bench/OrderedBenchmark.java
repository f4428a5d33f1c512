package io.weft.bench;

import static io.weft.bench.Figures.Figure.CPU_ONCE_LOADED;
import static io.weft.bench.Figures.Figure.FIRST_OUTPUT;
import static io.weft.bench.Figures.Figure.RATE_ONCE_LOADED;
import static io.weft.bench.Figures.Figure.STATE;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.io.IOException;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "ordered",
        description =
                "Lookups as of a time and by range, beside lookups by equal keys and a Kafka Streams join on a versioned store.")
final class OrderedBenchmark implements Callable<Integer> {
    private static final int VERSIONS = 45_000;
    private static final int RANGES = 1_000_000;
    private static final String AS_OF = "match: {currency: trade.currency}, asOf: {since: trade.traded}";

    @Option(names = "--records", description = "Input records.")
    private int records = 3_000_000;

    @Option(
            names = "--peer-records",
            description = "Input records of the Kafka Streams join, which runs once. 0 leaves it out.")
    private int peerRecords = 200_000;

    @Option(names = "--runs", description = "Medians are reported. 0 only generates the data.")
    private int runs = 3;

    @Mixin
    private WeftOptions weft;

    private Map<String, Shape> shapes() {
        String versionIds = "match: {currency: trade.currency}, id: [currency, since], ";
        Map<String, Shape> shapes = new LinkedHashMap<>();
        shapes.put(
                "45,000 versions, by equal keys",
                OrderedShapes.ticks(
                        VERSIONS,
                        records,
                        "match: {currency: trade.currency, since: trade.tick}, id: [currency, since]"));
        shapes.put("45,000 versions, asOf", OrderedShapes.ticks(VERSIONS, records, AS_OF));
        shapes.put(
                "45,000 versions, where and first",
                OrderedShapes.ticks(
                        VERSIONS,
                        records,
                        versionIds + "where: tick.since <= trade.traded, multiple: first, orderBy: [tick.since DESC]"));
        shapes.put("450,000 versions, asOf", OrderedShapes.ticks(10 * VERSIONS, records, AS_OF));
        shapes.put("1M ranges, by equal keys", OrderedShapes.ranges(RANGES, records, "match: {low: visit.low}"));
        shapes.put(
                "1M ranges, BETWEEN",
                OrderedShapes.ranges(RANGES, records, "where: visit.ip BETWEEN network.low AND network.high"));
        return shapes;
    }

    @Override
    public Integer call() throws IOException, InterruptedException, SQLException {
        Map<String, Shape> shapes = shapes();
        ListMultimap<String, Figures> figures = ArrayListMultimap.create();
        try (Lab lab = new Lab()) {
            for (Shape shape : shapes.values()) {
                shape.publish(lab);
            }
            for (int run = 0; run < runs; run++) {
                for (Map.Entry<String, Shape> shape : shapes.entrySet()) {
                    try (ShapeRuns runner = new ShapeRuns(lab, weft, shape.getValue(), null)) {
                        figures.put(shape.getKey(), runner.weft());
                    }
                }
            }
            if (runs > 0) {
                Lab.print("%,d records; medians of %d; outputs checked%n", records, runs);
                Lab.printHeader("lookup | " + Figures.headings(FIRST_OUTPUT, RATE_ONCE_LOADED, CPU_ONCE_LOADED, STATE));
                shapes.keySet().forEach(name -> print(name, Figures.median(figures.get(name))));
                if (peerRecords > 0) {
                    print("45,000 versions, Kafka Streams", peer(lab));
                }
            }
        }
        return 0;
    }

    private Figures peer(Lab lab) throws IOException, InterruptedException {
        Shape shape = OrderedShapes.ticks(VERSIONS, peerRecords, AS_OF);
        shape.publish(lab);
        lab.warm(List.of(shape.references().get(0).topic(), shape.input().topic()));
        RowTopic output = RowTopic.create(lab, "versioned", Workload.ENRICHED);
        Footprint process =
                Footprint.of(VersionedStorePeer.process(lab, shape, output.name()), lab.state(output.name()));
        Figures figures = Figures.of(process, "", peerRecords)
                .withOutput(process, output.checkMessages(shape.expected().get()), peerRecords);
        output.delete();
        return figures;
    }

    private static void print(String name, Figures figures) {
        Lab.printRow(name, figures.cells(FIRST_OUTPUT, RATE_ONCE_LOADED, CPU_ONCE_LOADED, STATE));
    }
}

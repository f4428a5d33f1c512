package io.weft.bench;

import java.io.IOException;

/** The ways to do the merge. Each is a process that ends after its last record, and writes the topic of its name. */
enum Contender {
    WEFT("Weft"),
    GLOBAL("KStream-GlobalKTable"),
    TABLE("KStream-KTable"),
    FLINK("Flink SQL"),
    FLOOR("only reading the topics");

    static final String HEAP = "1g";

    private final String label;

    Contender(String label) {
        this.label = label;
    }

    /** A table that is grouped anew fills through a repartition topic, which the stream does not wait for, and so it misses. */
    boolean canDo(Scenario scenario) {
        return this != TABLE || scenario != Scenario.ONE_TO_MANY;
    }

    String label(Scenario scenario) {
        return this == GLOBAL && scenario == Scenario.ONE_TO_MANY ? "Kafka Streams, a global store by hand" : label;
    }

    ProcessBuilder process(Lab lab, Workload workload, String name) throws IOException {
        String broker = lab.cluster().settings().bootstrapServer();
        return switch (this) {
            case WEFT ->
                lab.weft(
                        HEAP, name, "run", workload.topology(lab.folder(), name).toString(), "--until-end");
            case FLINK -> FlinkJob.process(lab, workload, name);
            case FLOOR ->
                lab.java(HEAP, name, FloorPeer.class, broker, workload.accountsTopic(), workload.paymentsTopic());
            case GLOBAL, TABLE ->
                lab.java(
                        HEAP,
                        name,
                        StreamsPeer.class,
                        name(),
                        broker,
                        name,
                        lab.state(name).toString(),
                        workload.scenario().name(),
                        String.valueOf(workload.accounts()),
                        String.valueOf(workload.payments()));
        };
    }
}

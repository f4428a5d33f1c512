package io.weft.bench;

import java.io.IOException;
import java.util.Locale;

/** The ways to do the merge. Each is a process that ends after its last record, and writes the topic of its name. */
enum Contender {
    WEFT,
    GLOBAL,
    TABLE;

    private static final String HEAP = "1g";

    ProcessBuilder process(Lab lab, Workload workload, String name) throws IOException {
        if (this == WEFT) {
            return lab.weft(
                    HEAP, name, "run", workload.topology(lab.folder(), name).toString(), "--until-end");
        }
        return lab.java(
                HEAP,
                name,
                StreamsPeer.class,
                name().toLowerCase(Locale.ROOT),
                lab.cluster().settings().bootstrapServer(),
                name,
                lab.state(name).toString(),
                workload.format().name(),
                String.valueOf(workload.accounts()),
                String.valueOf(workload.payments()));
    }
}

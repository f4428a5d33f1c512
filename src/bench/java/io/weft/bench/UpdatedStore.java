package io.weft.bench;

import java.io.Closeable;
import java.io.IOException;

/**
 * A store that Weft has loaded, and whose topic has been updated since. Each run starts from a copy of the store, so
 * each has the same updates to catch up on.
 */
final class UpdatedStore implements Closeable {
    private final Lab lab;
    private final String name = "stale-" + System.nanoTime();

    /** @param every 1 updates every account, and 2 every other one */
    UpdatedStore(Lab lab, WeftOptions weft, Workload workload, int every) throws IOException, InterruptedException {
        this.lab = lab;
        System.err.printf("Loading %,d accounts, and updating %,d%n", workload.accounts(), workload.accounts() / every);
        Dataset noPayments = new Workload(workload.scenario(), workload.accounts(), 0).paymentsData();
        noPayments.ensure(lab);
        workload.accountsData().named(topic()).append(lab);
        Lab.time(weft.run(lab, name, workload.topologyText(noPayments.topic(), topic(), "")));
        workload.updates(every).named(topic()).append(lab);
    }

    String topic() {
        return name + "-accounts";
    }

    /** Gives the run of this name a copy of the store. */
    void restoreFor(String run) throws IOException {
        lab.copyStores(name, run);
    }

    @Override
    public void close() throws IOException {
        lab.delete(name);
    }
}

package io.weft.support.progress;

import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/**
 * One long piece of work, such as a load. Reporting progress only updates counters, which the display reads on its own
 * thread.
 */
public final class Step implements AutoCloseable {
    /** How the label of a reference's load begins. */
    public static final String LOADING = "Loading ";

    private final String label;
    private final long began = System.nanoTime();
    private final LongAdder records = new LongAdder();
    private final Consumer<Step> ending;
    private volatile double fraction;
    private volatile boolean complete;

    Step(String label, Consumer<Step> ending) {
        this.label = label;
        this.ending = ending;
    }

    /** @param done how much of the whole is done, from 0 to 1 */
    public void advance(long moreRecords, double done) {
        records.add(moreRecords);
        fraction = Math.min(1, done);
    }

    /** Marks the work as done. A step that is closed without this counts as abandoned. */
    public void complete() {
        fraction = 1;
        complete = true;
    }

    public String label() {
        return label;
    }

    public long records() {
        return records.sum();
    }

    public double fraction() {
        return fraction;
    }

    boolean isComplete() {
        return complete;
    }

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - began);
    }

    @Override
    public void close() {
        ending.accept(this);
    }
}

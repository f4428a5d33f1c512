package io.weft.metrics;

import io.weft.topology.OutputSpec;
import io.weft.topology.ReferenceSpec;
import io.weft.topology.Topology;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The committed counts of this process. */
public final class Ledger {
    private final List<String> references;
    private final List<String> outputs;
    private final List<ReferenceMeter> meters;
    private final Tally total;
    private final Waiting waiting = new Waiting();
    private final Samples samples = new Samples();

    private Ledger(List<String> references, List<String> outputs) {
        this.references = references;
        this.outputs = outputs;
        this.meters = references.stream().map(unused -> new ReferenceMeter()).toList();
        this.total = newTally();
    }

    public static Ledger of(Topology topology) {
        return new Ledger(
                topology.references().stream().map(ReferenceSpec::name).toList(),
                topology.outputs().stream().map(OutputSpec::name).toList());
    }

    public Tally newTally() {
        return new Tally(references.size(), outputs.size());
    }

    public ReferenceMeter reference(int index) {
        return meters.get(index);
    }

    public Samples samples() {
        return samples;
    }

    public synchronized long rejects(RejectReason reason) {
        return total.of(reason);
    }

    public Waiting waiting() {
        return waiting;
    }

    /** @param held tells {@link #waiting} of the same commit, so that no summary has a released record twice */
    public synchronized void commit(Tally tally, Runnable held) {
        commit(tally);
        held.run();
    }

    public synchronized void commit(Tally tally) {
        total.add(tally);
    }

    /**
     * A database has refused a row that was counted as written.
     *
     * @param first whether it is its record's first such row, which makes that record a rejected one
     */
    public synchronized void refuse(int output, boolean first) {
        total.refuse(output, first);
    }

    /** As {@link #refuse}, for the row of a group, whose records stay emitted. */
    public synchronized void refuseGroup(int output) {
        total.refuse(output, false);
        total.countRejected(output);
        total.count(RejectReason.OUTPUT);
    }

    public synchronized Summary summary() {
        Map<String, Summary.Reference> lookups = new LinkedHashMap<>();
        for (int i = 0; i < references.size(); i++) {
            ReferenceMeter meter = meters.get(i);
            lookups.put(
                    references.get(i),
                    new Summary.Reference(
                            total.matched[i], total.missed[i], meter.queries(), meter.unreadable(), meter.unasked()));
        }
        Map<String, Summary.Output> written = new LinkedHashMap<>();
        for (int i = 0; i < outputs.size(); i++) {
            written.put(outputs.get(i), new Summary.Output(total.written[i], total.rejected[i]));
        }
        long held = waiting.count();
        return new Summary(
                LongStream.of(total.verdicts).sum() + held,
                total.of(Verdict.EMITTED),
                total.of(Verdict.FILTERED),
                total.of(Verdict.DROPPED),
                total.of(Verdict.REJECTED),
                held,
                lookups,
                written);
    }
}

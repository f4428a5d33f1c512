package io.weft.metrics;

import java.util.Arrays;

/** The counts of some records, on one thread. They reach the {@link Ledger} only when those records are committed. */
@SuppressWarnings("EnumOrdinal") // The counts are indexed by ordinal, and never leave the process so.
public final class Tally {
    final long[] verdicts = new long[Verdict.values().length];
    final long[] reasons = new long[RejectReason.values().length];
    final long[] matched;
    final long[] missed;
    final long[] written;

    public Tally(int references, int outputs) {
        matched = new long[references];
        missed = new long[references];
        written = new long[outputs];
    }

    public void count(Verdict verdict) {
        verdicts[verdict.ordinal()]++;
    }

    public void count(RejectReason reason) {
        reasons[reason.ordinal()]++;
    }

    public void countLookup(int reference, boolean found) {
        (found ? matched : missed)[reference]++;
    }

    public void countWritten(int output) {
        written[output]++;
    }

    long of(Verdict verdict) {
        return verdicts[verdict.ordinal()];
    }

    public void add(Tally other) {
        add(verdicts, other.verdicts);
        add(reasons, other.reasons);
        add(matched, other.matched);
        add(missed, other.missed);
        add(written, other.written);
    }

    private static void add(long[] sums, long[] more) {
        Arrays.setAll(sums, i -> sums[i] + more[i]);
    }
}

package io.weft.runtime;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.weft.connector.kafka.Application;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.InputRecords;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.RangeReader;
import io.weft.connector.kafka.Topics;
import io.weft.merge.InputKeys;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.reference.JoinKey;
import io.weft.support.progress.Progress;
import io.weft.support.progress.Step;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads a bounded run's input ahead for its keys, so that of a large reference file only their rows need be stored. */
record AskedKeys(Plan plan, RunInput runInput, Progress progress) {
    /** A smaller file is stored whole in less time than reading ahead takes. */
    private static final long LEAST_BYTES = 1 << 20;

    private static final int LEAST_BYTES_A_RECORD = 64;

    /** A test that passes all the keys and a few others, or nothing where that is not known or not worth it. */
    Optional<Predicate<JoinKey>> of(ReferencePlan reference) {
        long bytes =
                ((Source.File) reference.source()).endpoint().path().toFile().length();
        Cluster cluster = runInput.application().cluster();
        boolean whole = runInput instanceof ScratchInput;
        if (bytes < Math.max(LEAST_BYTES, LEAST_BYTES_A_RECORD * runInput.backlog())
                || !reference.isMatchedOnInput()
                // Records that an earlier run or another instance held are not among those still to be read.
                || (!whole
                        && new Topics(cluster)
                                .find(Application.heldTopic(
                                        runInput.application().id()))
                                .isPresent())) {
            return Optional.empty();
        }
        BloomFilter<byte[]> asked = BloomFilter.create(Funnels.byteArrayFunnel(), runInput.backlog());
        InputKeys keys = new InputKeys(plan, reference);
        Offsets offsets = new Offsets(cluster, runInput.topic());
        try (Step step = progress.begin("Finding the keys of " + reference.name());
                RangeReader reader = new RangeReader(cluster, runInput.topic().name())) {
            reader.read(
                    whole
                            ? offsets.starts()
                            : offsets.unread(runInput.application().id()),
                    runInput.goal(),
                    record -> {
                        keys.forEach(runInput.original(InputRecords.of(record)), key -> asked.put(key.bytes()));
                        step.advance(1, (double) step.records() / runInput.backlog());
                    });
            step.complete();
        }
        return Optional.of(key -> asked.mightContain(key.bytes()));
    }
}

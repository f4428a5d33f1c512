package io.weft.run;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.weft.kafka.Application;
import io.weft.kafka.Cluster;
import io.weft.kafka.Offsets;
import io.weft.kafka.RangeReader;
import io.weft.kafka.Topics;
import io.weft.merge.InputKeys;
import io.weft.merge.InputRecord;
import io.weft.plan.Plan;
import io.weft.plan.ReferencePlan;
import io.weft.plan.Source;
import io.weft.progress.Progress;
import io.weft.progress.Step;
import io.weft.reference.GroupKey;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads a bounded run's input ahead for its keys, so that of a large reference file only their rows need be stored. */
record AskedKeys(Plan plan, Feed feed, Progress progress) {
    /** A smaller file is stored whole in less time than reading ahead takes. */
    private static final long LEAST_BYTES = 1 << 20;

    private static final int LEAST_BYTES_A_RECORD = 64;

    /** A test that passes all the keys and a few others, or nothing where that is not known or not worth it. */
    Optional<Predicate<GroupKey>> of(ReferencePlan reference) {
        long bytes =
                ((Source.File) reference.source()).endpoint().path().toFile().length();
        Cluster cluster = feed.application().cluster();
        boolean whole = feed instanceof ScratchFeed;
        if (bytes < Math.max(LEAST_BYTES, LEAST_BYTES_A_RECORD * feed.backlog())
                || !reference.isMatchedOnInput()
                // Records that an earlier run or another instance held are not among those still to be read.
                || (!whole
                        && new Topics(cluster)
                                .find(Application.heldTopic(feed.application().id()))
                                .isPresent())) {
            return Optional.empty();
        }
        BloomFilter<byte[]> asked = BloomFilter.create(Funnels.byteArrayFunnel(), feed.backlog());
        InputKeys keys = new InputKeys(plan, reference);
        Offsets offsets = new Offsets(cluster, feed.topic());
        try (Step step = progress.begin("Finding the keys of " + reference.name());
                RangeReader reader = new RangeReader(cluster, feed.topic().name())) {
            reader.read(
                    whole ? offsets.starts() : offsets.unread(feed.application().id()), feed.goal(), record -> {
                        GroupKey key = keys.of(feed.original(new InputRecord(
                                record.key(),
                                record.value(),
                                List.of(),
                                record.topic(),
                                record.partition(),
                                record.offset(),
                                record.timestamp())));
                        if (key != null) {
                            asked.put(key.bytes());
                        }
                        step.advance(1, (double) step.records() / feed.backlog());
                    });
            step.complete();
        }
        return Optional.of(key -> asked.mightContain(key.bytes()));
    }
}

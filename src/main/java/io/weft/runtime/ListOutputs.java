package io.weft.runtime;

import com.google.common.io.Closer;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.RangeReader;
import io.weft.connector.kafka.TopicInfo;
import io.weft.connector.kafka.Topics;
import io.weft.connector.xref.ListOverwrite;
import io.weft.connector.xref.ListRecord;
import io.weft.connector.xref.XrefList;
import io.weft.merge.count.Summary;
import io.weft.plan.OutputPlan;
import io.weft.plan.Plan;
import io.weft.plan.Target;
import io.weft.support.ConfigException;
import io.weft.support.progress.Progress;
import io.weft.support.progress.Step;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The lists that a run writes. Appends go straight to their list. An overwrite is gathered in a topic of the run's own,
 * as a file is, and replaces the list only when the run has ended well.
 */
final class ListOutputs implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(ListOutputs.class);

    private record Draft(String list, String output, TopicInfo topic, ListOverwrite overwrite) {}

    private final Plan plan;
    private final RunInput runInput;
    private final Cluster cluster;
    private final Closer closer = Closer.create();
    private final List<Draft> drafts = new ArrayList<>();
    private final List<Draft> sealed = new ArrayList<>();

    /** @throws ConfigException if the run would replace a list with only a part of its input */
    ListOutputs(Plan plan, RunInput runInput) {
        this.plan = plan;
        this.runInput = runInput;
        this.cluster = runInput.application().cluster();
        for (OutputPlan output : plan.outputs()) {
            if (runInput.isResumed() && output.target() instanceof Target.Xref list && list.overwrites()) {
                throw new ConfigException(
                        output.spec().target().position(),
                        "This run carries on where the last one ended, so it would replace the xref list '"
                                + list.name()
                                + "' with only the new records. Add --from-beginning to write them all, or use 'mode: append'.");
            }
        }
    }

    /**
     * Begins the overwrites, once the run's own topics are there.
     *
     * @return for each list that is overwritten, the topic of its new entries
     */
    Map<String, TopicInfo> begin() {
        for (OutputPlan output : plan.outputs()) {
            if (output.target() instanceof Target.Xref list && list.overwrites()) {
                TopicInfo topic =
                        new Topics(cluster).require(runInput.application().topic(OwnTopics.output(output)), "Weft");
                ListOverwrite overwrite = new ListOverwrite(new XrefList(cluster, list.name()));
                closer.register(overwrite::close);
                drafts.add(new Draft(list.name(), output.name(), topic, overwrite));
            }
        }
        return drafts.stream().collect(Collectors.toMap(Draft::list, Draft::topic));
    }

    /** Writes the new generations, which nobody sees yet, or says why there are none. */
    void seal(Summary summary, Progress progress) {
        for (Draft draft : drafts) {
            if (summary.rejected() > 0) {
                LOG.warn(
                        "The xref list '{}' was not replaced, since the run has rejects ({}).",
                        draft.list(),
                        summary.rejected());
            } else if (copy(draft, progress) == 0) {
                LOG.warn("The xref list '{}' was not replaced, since the run wrote no rows to it.", draft.list());
            } else {
                draft.overwrite().seal();
                sealed.add(draft);
            }
        }
    }

    private long copy(Draft draft, Progress progress) {
        Offsets offsets = new Offsets(cluster, draft.topic());
        Map<Integer, Long> ends = offsets.highWatermarks();
        double total = Offsets.distance(Map.of(), ends);
        try (Step step = progress.begin("Writing " + draft.output());
                RangeReader reader = new RangeReader(cluster, draft.topic().name())) {
            reader.read(offsets.starts(), ends, record -> {
                draft.overwrite().add((ListRecord.Entry) ListRecord.read(record));
                step.advance(1, record.offset() / total);
            });
            step.complete();
            return step.records();
        }
    }

    void complete() {
        sealed.forEach(draft -> draft.overwrite().complete());
        for (Draft draft : drafts) {
            Offsets offsets = new Offsets(cluster, draft.topic());
            offsets.deleteAll();
        }
    }

    @Override
    public void close() throws IOException {
        closer.close();
    }
}

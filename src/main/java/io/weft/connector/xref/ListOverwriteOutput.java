package io.weft.connector.xref;

import io.weft.connector.LocalOutput;
import io.weft.connector.kafka.TopicInfo;
import io.weft.merge.InputRecord;
import io.weft.merge.Message;
import io.weft.merge.count.CommittedCounts;
import io.weft.plan.ListUse;
import io.weft.plan.Plan;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An xref output with {@code mode: overwrite}. Its pairs go to a new generation of the list, which nobody else sees. That
 * replaces the list only when the run has ended with rows and no rejects.
 */
public final class ListOverwriteOutput implements LocalOutput {
    private static final Logger LOG = LoggerFactory.getLogger(ListOverwriteOutput.class);

    private final String list;
    private final ListOverwrite overwrite;
    private final CommittedCounts counts;
    private boolean hasRows;

    public ListOverwriteOutput(XrefList list, CommittedCounts counts) {
        this.list = list.name();
        this.overwrite = new ListOverwrite(list);
        this.counts = counts;
    }

    /** For each list that the plan both overwrites and reads, the topic of its new pairs. The run reads its own writes there. */
    public static Map<String, TopicInfo> drafts(Collection<? extends LocalOutput> outputs, Plan plan) {
        Set<String> read = ListUse.of(plan).read().keySet();
        Map<String, TopicInfo> drafts = new HashMap<>();
        for (LocalOutput output : outputs) {
            if (output instanceof ListOverwriteOutput list && read.contains(list.list)) {
                drafts.put(list.list, list.overwrite.generationTopic());
            }
        }
        return drafts;
    }

    @Override
    public void write(Message pair, @Nullable InputRecord origin) {
        add((ListRecord.Entry) ListRecord.parse(pair.key(), pair.value()).orElseThrow());
    }

    public void add(ListRecord.Entry pair) {
        overwrite.add(pair);
        hasRows = true;
    }

    @Override
    public void flush() {
        if (hasRows) {
            overwrite.seal();
        }
    }

    @Override
    public void publish() {
        long rejected = counts.summary().rejected();
        if (rejected > 0) {
            LOG.warn("The xref list '{}' was not replaced, since the run has rejects ({}).", list, rejected);
        } else if (!hasRows) {
            LOG.warn("The xref list '{}' was not replaced, since the run wrote no rows to it.", list);
        } else {
            overwrite.complete();
        }
    }

    @Override
    public void close() {
        overwrite.close();
    }
}

package io.weft.cli.test;

import static java.util.Objects.requireNonNull;

import io.weft.connector.RowOrder;
import io.weft.merge.Destination;
import io.weft.merge.DrainRows;
import io.weft.merge.Message;
import io.weft.merge.count.CommittedCounts;
import io.weft.merge.count.PendingCounts;
import io.weft.merge.group.GroupWriter;
import io.weft.merge.group.SortStage;
import io.weft.plan.OutputPlan;
import io.weft.plan.Plan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.test.TestRecord;

/** Does for a test what the end of a bounded run does: groups the parts, and sorts the files. */
final class TestGroups {
    private TestGroups() {}

    /** @param sent what the merge sent to each output, and then to the rejects */
    static List<List<TestRecord<byte[], byte[]>>> finish(
            Plan plan, List<List<TestRecord<byte[], byte[]>>> sent, List<Destination> destinations, Path folder)
            throws IOException {
        List<List<TestRecord<byte[], byte[]>>> finished = new ArrayList<>();
        sent.forEach(records -> finished.add(new ArrayList<>(records)));
        PendingCounts counts = CommittedCounts.of(plan.topology()).newPendingCounts();
        for (int index = 0; index < plan.outputs().size(); index++) {
            OutputPlan output = plan.outputs().get(index);
            if (output.grouping() != null) {
                GroupWriter writer = new GroupWriter(plan, index, destinations);
                try (SortStage stage = new SortStage(writer.layout(), folder)) {
                    sent.get(index)
                            .forEach(part ->
                                    stage.add(part.key(), 0, writer.layout().decode(part.value())));
                    finished.get(index).clear();
                    stage.finish(group -> {
                        Message message = writer.write(group, counts);
                        finished.get(message.destination()).add(new TestRecord<>(message.key(), message.value()));
                    });
                }
            }
            if (!output.orderBy().isEmpty()) {
                finished.set(index, sorted(output, finished.get(index), folder));
            }
        }
        return finished;
    }

    private static List<TestRecord<byte[], byte[]>> sorted(
            OutputPlan output, List<TestRecord<byte[], byte[]>> records, Path folder) throws IOException {
        DrainRows rows = new DrainRows(output.type());
        List<TestRecord<byte[], byte[]>> sorted = new ArrayList<>();
        try (RowOrder order =
                new RowOrder(output, folder, row -> sorted.add(new TestRecord<>(null, rows.encode(row))))) {
            for (TestRecord<byte[], byte[]> record : records) {
                order.add(requireNonNull(rows.decode(record.value())));
            }
            order.finish();
        }
        return sorted;
    }
}

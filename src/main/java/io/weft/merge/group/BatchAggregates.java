package io.weft.merge.group;

import static java.util.Objects.requireNonNull;

import io.weft.merge.Destination;
import io.weft.merge.Message;
import io.weft.plan.Grouping;
import io.weft.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes the parts of groups out of a batch's messages, and sends them combined. */
public final class BatchAggregates {
    private final Map<Integer, Combiner> combiners = new HashMap<>();

    /** Takes the combined parts. */
    public interface Sink {
        void send(int destination, byte[] key, byte[] part);
    }

    public BatchAggregates(Plan plan, List<Destination> destinations, Sink sink) {
        for (int i = 0; i < plan.outputs().size(); i++) {
            int index = i;
            Grouping grouping = plan.outputs().get(index).grouping();
            if (grouping != null) {
                combiners.put(
                        index,
                        new Combiner(
                                new GroupLayout(grouping),
                                destinations.get(index).room(),
                                (key, part) -> sink.send(index, key, part)));
            }
        }
    }

    /** Whether the message is a part, which is then kept until {@link #flush}. */
    public boolean take(Message message) {
        Combiner combiner = combiners.isEmpty() ? null : combiners.get(message.destination());
        if (combiner != null) {
            combiner.add(requireNonNull(message.key()), requireNonNull(message.value()));
        }
        return combiner != null;
    }

    /** Must come before the transaction of the batch's other messages can end. */
    public void flush() {
        combiners.values().forEach(Combiner::flush);
    }
}

package io.weft.merge.group;

import static java.util.Objects.requireNonNull;

import io.weft.merge.Destination;
import io.weft.merge.Message;
import io.weft.plan.Grouping;
import io.weft.plan.Plan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Takes the partial aggregates out of a batch's messages, and sends one for each group. */
public final class BatchAggregates {
    private final Map<Integer, Combiner> combiners = new HashMap<>();

    /** Receives the combined partial aggregates. */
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

    /** Keeps the message until {@link #flush} if it is a partial aggregate, and tells whether it was. */
    public boolean take(Message message) {
        Combiner combiner = combiners.isEmpty() ? null : combiners.get(message.destination());
        if (combiner != null) {
            combiner.add(requireNonNull(message.key()), requireNonNull(message.value()));
        }
        return combiner != null;
    }

    /** Sends what was kept. This must happen in the same transaction as the batch's other messages. */
    public void flush() {
        combiners.values().forEach(Combiner::flush);
    }
}

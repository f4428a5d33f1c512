package io.weft.runtime.replay;

import io.weft.merge.reject.RejectSource;
import io.weft.runtime.replay.RunHistory.Entry;
import io.weft.runtime.replay.RunHistory.Event;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The stretches of input that a topology has read, put together from the entries of its {@link RunHistory}. */
final class InputPasses {
    /** A place in the rejects topic. */
    record RejectOffset(int partition, long offset) {
        boolean isBefore(Map<Integer, Long> ends) {
            return offset < ends.getOrDefault(partition, 0L);
        }
    }

    /** The input topic was read from the offsets of {@code start} up to {@code reached}, with nothing skipped. */
    private record Pass(Entry start, Map<Integer, Long> reached) {
        boolean covers(RejectSource.TopicRecord record) {
            return start.offsets().getOrDefault(record.partition(), Long.MAX_VALUE) <= record.offset()
                    && record.offset() < reached.getOrDefault(record.partition(), 0L);
        }
    }

    private final List<Pass> passes = new ArrayList<>();

    /** For each file or database, where the rejects topic ended when the last whole run over it began. */
    private final Map<String, Map<Integer, Long>> wholeInputs = new HashMap<>();

    private Event previous = Event.RESUME;

    void add(Entry entry) {
        if (entry.event() == Event.WHOLE_INPUT) {
            wholeInputs.put(entry.input(), entry.rejectsEnds());
            return;
        }
        boolean startsPass = entry.event() != Event.REACHED;
        Pass last = passes.isEmpty() ? null : passes.get(passes.size() - 1);
        if (last != null && last.start().input().equals(entry.input()) && entry.event() != Event.FROM_BEGINNING) {
            // A run that starts just where the last one said it stopped continues that pass.
            startsPass &= previous != Event.REACHED || !last.reached().equals(entry.offsets());
            entry.offsets().forEach((partition, offset) -> last.reached().merge(partition, offset, Math::max));
        }
        if (startsPass) {
            passes.add(new Pass(entry, new HashMap<>(entry.offsets())));
        }
        previous = entry.event();
    }

    /** The short id of the topic that was the input when a record was first rejected. */
    String inputTopicId(RejectOffset firstReject) {
        Pass found = passes.get(0);
        for (Pass pass : passes) {
            if (!firstReject.isBefore(pass.start().rejectsEnds())) {
                found = pass;
            }
        }
        return found.start().input();
    }

    /** Whether a run has read the record again since its last reject, and so has emitted it or rejected it anew. */
    boolean wasReadAgain(RejectSource source, RejectOffset firstReject, RejectOffset lastReject) {
        if (source instanceof RejectSource.TopicRecord record) {
            String topicId = inputTopicId(firstReject);
            return passes.stream()
                    .anyMatch(pass -> lastReject.isBefore(pass.start().rejectsEnds())
                            && pass.start().input().equals(topicId)
                            && pass.covers(record));
        }
        if (source instanceof RejectSource.FileRow row) {
            return lastReject.isBefore(wholeInputs.getOrDefault(absolute(row.path()), Map.of()));
        }
        if (source instanceof RejectSource.DatabaseRow row) {
            return lastReject.isBefore(wholeInputs.getOrDefault(row.database(), Map.of()));
        }
        // Any run from the start of the input works every group out anew.
        return wholeInputs.values().stream().anyMatch(lastReject::isBefore)
                || passes.stream()
                        .map(Pass::start)
                        .anyMatch(start ->
                                start.event() == Event.FROM_BEGINNING && lastReject.isBefore(start.rejectsEnds()));
    }

    static String absolute(String path) {
        return Path.of(path).toAbsolutePath().normalize().toString();
    }
}

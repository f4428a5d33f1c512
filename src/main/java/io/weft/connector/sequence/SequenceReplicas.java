package io.weft.connector.sequence;

import com.google.common.io.Closer;
import io.weft.connector.LoadContext;
import io.weft.connector.SharedFolder;
import io.weft.connector.kafka.DurableTopics;
import io.weft.reference.Size;
import io.weft.support.progress.Step;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The local copies of a run's sequences. Each sequence has one, however many references use it. */
final class SequenceReplicas implements Closeable {
    private final SharedFolder folder;
    private final LoadContext context;
    private final Closer closer = Closer.create();
    private final Map<String, SequenceReplica> replicas = new HashMap<>();
    private final Map<String, SequenceCopy> privateCopies = new HashMap<>();

    SequenceReplicas(SharedFolder folder) {
        this.folder = folder;
        this.context = folder.context();
    }

    /** Returns once the copy has all that is written to the sequence. */
    SequenceReplica replica(SequenceLog log) {
        return replicas.computeIfAbsent(log.name(), name -> {
            folder.keep(SequenceReplica.folderName(log.require()));
            SequenceReplica replica = new SequenceReplica(log, context.folder(), context.memory());
            closer.register(replica::close);
            replica.follower().start();
            try (Step step = context.progress().begin(Step.LOADING + name)) {
                DurableTopics.awaitWritten(log.cluster(), List.of(replica.follower()));
                step.advance(replica.size().map(Size::rows).orElse(0L), 1);
                step.complete();
            }
            return replica;
        });
    }

    /** For a trial, which must assign no number in the real sequence. */
    SequenceCopy privateCopy(SequenceLog log, List<String> keyFields) {
        return privateCopies.computeIfAbsent(log.name(), name -> {
            folder.keep("trial-" + name);
            SequenceCopy copy =
                    new SequenceCopy(log, keyFields, context.folder().resolve("trial-" + name), context.memory());
            closer.register(copy::close);
            try (Step step = context.progress().begin(Step.LOADING + name)) {
                copy.load(log, step);
                step.complete();
            }
            return copy;
        });
    }

    @Override
    public void close() throws IOException {
        closer.close();
    }
}

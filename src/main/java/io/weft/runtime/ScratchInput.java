package io.weft.runtime;

import io.weft.connector.jdbc.Selection;
import io.weft.connector.kafka.Application;
import io.weft.connector.kafka.Cluster;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.Publisher;
import io.weft.connector.kafka.TopicInfo;
import io.weft.connector.kafka.Topics;
import io.weft.format.RowReader;
import io.weft.merge.InputRecord;
import io.weft.merge.Router;
import io.weft.merge.ScratchRecord;
import io.weft.plan.InputPlan;
import io.weft.plan.Selections;
import io.weft.plan.Source;
import io.weft.support.FileFailures;
import io.weft.support.RunFailedException;
import io.weft.support.progress.Progress;
import io.weft.support.progress.Step;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file or database input, or the records of a trial, published to a topic of one partition, which keeps its order. Each run is an application of its own, so
 * it starts from the first row and never meets the offsets of another.
 */
public final class ScratchInput implements RunInput {
    private static final Logger LOG = LoggerFactory.getLogger(ScratchInput.class);
    private static final int REPORT_EVERY = 4096;

    private final Application application;
    private final TopicInfo topic;

    /** Names this run until it has cleaned up, so that the next one can do that if this one is killed. */
    private final Path note;

    private final Path streamsFolder;
    private long records;

    /** Whether the messages are Kafka records with their origins, and not rows. */
    private boolean wrapped;

    /** The messages of readings that an outage broke off, which are deleted. */
    private long abandoned;

    ScratchInput(Cluster cluster, String name, Path folder, Path streamsFolder) throws IOException {
        this.note = folder.resolve("unfinished-run");
        this.streamsFolder = streamsFolder;
        if (Files.exists(note)) {
            cleanUp(new Application(cluster, Files.readString(note)));
        }
        this.application =
                new Application(cluster, name + ".run-" + HexFormat.of().toHexDigits(new SecureRandom().nextLong()));
        Files.writeString(note, application.id());
        this.topic = new Topics(cluster).ensure(application.topic(OwnTopics.INPUT), 1, Topics.KEPT);
    }

    /** Reads the whole file before any record is merged, so one that breaks off half way writes nothing. */
    void publish(InputPlan input, Progress progress) {
        if (input.source() instanceof Source.File file) {
            try {
                publish(input, file.rows().open(input.projection()), progress);
            } catch (IOException failure) {
                throw FileFailures.cannot("read " + file.endpoint().path(), failure);
            }
            return;
        }
        Selection selection = Selections.of(input, (Source.Jdbc) input.source());
        application.cluster().retrier().retryFromOutage(() -> {
            // A cursor cannot be taken up again, and only one reading sees one state of the database.
            new Offsets(application.cluster(), topic).deleteBefore(Map.of(0, abandoned + records));
            abandoned += records;
            records = 0;
            try {
                publish(input, selection.open(), progress);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            return true;
        });
    }

    void publish(InputPlan input, TrialInputs.Records source, Progress progress) {
        wrapped = true;
        try (Step step = progress.begin("Reading " + input.name());
                Publisher publisher = new Publisher(application.cluster(), topic.name())) {
            source.forEach((record, fraction) -> {
                publisher.send(null, Router.wrap(record));
                records++;
                step.advance(1, fraction);
            });
            publisher.flush();
            step.complete();
        }
    }

    @Override
    public InputRecord original(InputRecord record) {
        return wrapped ? Router.unwrap(record) : record;
    }

    private void publish(InputPlan input, RowReader reader, Progress progress) throws IOException {
        try (reader;
                Step step = progress.begin("Reading " + input.name());
                Publisher publisher = new Publisher(application.cluster(), topic.name())) {
            try {
                ScratchRecord.readAll(reader, input, message -> {
                    publisher.send(null, message);
                    if (++records % REPORT_EVERY == 0) {
                        step.advance(REPORT_EVERY, reader.progress());
                    }
                });
            } finally {
                publisher.flush();
            }
            step.advance(records % REPORT_EVERY, 1);
            step.complete();
        }
    }

    @Override
    public Application application() {
        return application;
    }

    @Override
    public TopicInfo topic() {
        return topic;
    }

    @Override
    public boolean isResumed() {
        return false;
    }

    @Override
    public Map<Integer, Long> goal() {
        return Map.of(0, abandoned + records);
    }

    @Override
    public long backlog() {
        return records;
    }

    @Override
    public @Nullable String instanceId() {
        return null;
    }

    @Override
    public void seeded() {}

    @Override
    public RuntimeException lost(Map<TopicPartition, Long> offsets) {
        return new RunFailedException("Something has deleted records from the topic '" + topic.name()
                + "', which holds the input. Run again.");
    }

    @Override
    public void close() throws IOException {
        try {
            cleanUp(application);
        } catch (RunFailedException | CancellationException away) {
            LOG.warn("The topics of {} are left for the next run to delete", application.id());
        }
    }

    private void cleanUp(Application ended) throws IOException {
        if (!ended.id().isEmpty()) {
            ended.deleteGroupsAndTopics();
            FileUtils.deleteDirectory(streamsFolder.resolve(ended.id()).toFile());
        }
        Files.delete(note);
    }
}

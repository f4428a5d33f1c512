package io.weft.run;

import io.weft.failure.FileFailures;
import io.weft.failure.RunFailedException;
import io.weft.format.RowReader;
import io.weft.kafka.Application;
import io.weft.kafka.Cluster;
import io.weft.kafka.Publisher;
import io.weft.kafka.TopicInfo;
import io.weft.kafka.Topics;
import io.weft.merge.ScratchRecord;
import io.weft.plan.InputPlan;
import io.weft.plan.Source;
import io.weft.progress.Progress;
import io.weft.progress.Step;
import java.io.IOException;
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
 * A file input, published to a topic of one partition, which keeps its order. Each run is an application of its own, so
 * it starts from the first row and never meets the offsets of another.
 */
final class ScratchFeed implements Feed {
    private static final Logger LOG = LoggerFactory.getLogger(ScratchFeed.class);
    private static final int REPORT_EVERY = 4096;

    private final Application application;
    private final TopicInfo topic;

    /** Names this run until it has cleaned up, so that the next one can do that if this one is killed. */
    private final Path note;

    private final Path streamsFolder;
    private long records;

    ScratchFeed(Cluster cluster, String name, Path folder, Path streamsFolder) throws IOException {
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
    void publish(InputPlan input, Source.File file, Progress progress) {
        try (Step step = progress.begin("Reading " + input.name());
                RowReader reader = file.rows().open(input.projection());
                Publisher publisher = new Publisher(application.cluster(), topic.name())) {
            ScratchRecord.readAll(reader, input, message -> {
                publisher.send(null, message);
                if (++records % REPORT_EVERY == 0) {
                    step.advance(REPORT_EVERY, reader.progress());
                }
            });
            publisher.flush();
            step.advance(records % REPORT_EVERY, 1);
            step.complete();
        } catch (IOException failure) {
            throw FileFailures.cannot("read " + file.endpoint().path(), failure);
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
        return Map.of(0, records);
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
            ended.forget();
            FileUtils.deleteDirectory(streamsFolder.resolve(ended.id()).toFile());
        }
        Files.delete(note);
    }
}

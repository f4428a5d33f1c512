package io.weft.cli.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.weft.connector.kafka.Offsets;
import io.weft.connector.kafka.RangeReader;
import io.weft.connector.kafka.TopicInfo;
import io.weft.connector.sequence.SequenceLog;
import io.weft.connector.sequence.SequenceStore;
import io.weft.format.FileSettings;
import io.weft.record.Field;
import io.weft.record.RecordType;
import io.weft.record.Type;
import io.weft.store.Checkpoint;
import io.weft.support.FileFailures;
import io.weft.support.progress.Progress;
import io.weft.support.progress.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A sequence as a table: each number, in order, with its key's parts as text. */
public final class SequenceFile {
    private static final int BATCH = 10_000;

    private final FileSettings settings;

    public SequenceFile(Path path) {
        this.settings = Tables.settings(path, UTF_8, "");
    }

    /**
     * @param scratchParent where a temporary store may be made
     * @return how many keys were written
     */
    public long export(SequenceLog log, Path scratchParent, Progress progress) {
        List<Field> fields = new ArrayList<>(List.of(new Field(SequenceLog.NUMBER, Type.BIGINT)));
        log.fields().forEach(name -> fields.add(new Field(name, Type.VARCHAR)));
        try (Scratch scratch = new Scratch(scratchParent);
                SequenceStore store = SequenceStore.open(scratch.store(), scratch.memory());
                Step step = progress.begin("Exporting " + log.name())) {
            fill(store, log, step);
            Tables.write(
                    settings,
                    new RecordType(fields),
                    LongStream.rangeClosed(1, store.size())
                            .mapToObj(number -> row(store, number))
                            .iterator());
            return store.size();
        } catch (IOException failure) {
            throw FileFailures.cannot("write " + settings.path(), failure);
        }
    }

    private static void fill(SequenceStore store, SequenceLog log, Step step) {
        TopicInfo topic = log.require();
        long end = requireNonNull(
                new Offsets(log.cluster(), topic).highWatermarks().get(0));
        try (RangeReader reader = new RangeReader(log.cluster(), topic.name())) {
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            reader.read(Map.of(), Map.of(0, end), record -> {
                records.add(record);
                step.advance(1, record.offset() / (double) end);
                if (records.size() == BATCH) {
                    store.add(records, Checkpoint.NONE);
                    records.clear();
                }
            });
            store.add(records, Checkpoint.NONE);
        }
    }

    private static Object[] row(SequenceStore store, long number) {
        List<String> key = store.keys(List.of(Long.toString(number))).get(0).orElseThrow();
        return Lists.<Object>asList(number, key.toArray()).toArray();
    }
}

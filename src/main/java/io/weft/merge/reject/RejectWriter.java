package io.weft.merge.reject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Utf8;
import io.weft.merge.Destination;
import io.weft.merge.InputRecord;
import io.weft.merge.Message;
import io.weft.merge.ScratchRecord;
import io.weft.merge.count.RejectReason;
import io.weft.plan.InputPlan;
import io.weft.plan.Plan;
import io.weft.plan.Source;
import java.time.Instant;
import java.util.Arrays;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Writes a reject as JSON, with the original record: as text if it is UTF-8, and else in Base64. */
public final class RejectWriter {
    private static final int LONGEST_MESSAGE = 2000;

    private final InputPlan plan;
    private final Source input;
    private final String topology;
    private final int index;
    private final Destination destination;

    public RejectWriter(Plan plan, Destination destination) {
        this.plan = plan.input();
        this.input = plan.input().source();
        this.topology = plan.name();
        this.index = plan.rejectsIndex();
        this.destination = destination;
    }

    public Message write(InputRecord record, Rejection rejection) {
        return write(record, rejection, null);
    }

    /** @param onlyOutput the one output that refused it, where the others have taken it */
    public Message write(InputRecord record, Rejection rejection, @Nullable String onlyOutput) {
        ObjectNode reject = head(topology, rejection.reason(), String.valueOf(rejection.getMessage()));
        if (onlyOutput != null) {
            reject.put("output", onlyOutput);
        }
        byte[] original = requireNonNullElse(record.value(), new byte[0]);
        ObjectNode source = reject.putObject("source");
        if (input instanceof Source.File file) {
            ScratchRecord scratch = ScratchRecord.decode(original);
            source.put("file", file.endpoint().path().toString()).put("line", scratch.line());
            original = scratch.original();
        } else if (input instanceof Source.Jdbc database) {
            ScratchRecord scratch = ScratchRecord.decode(original);
            source.put("database", database.endpoint().toString()).put("row", scratch.line());
            original = DatabaseRecords.original(plan, scratch);
        } else {
            source.put("topic", record.topic())
                    .put("partition", record.partition())
                    .put("offset", record.offset());
        }
        // The origin is the key: it is unique, so a compacted topic loses nothing.
        byte[] key = source.toString().getBytes(UTF_8);
        ObjectNode whole = reject.deepCopy();
        if (input instanceof Source.Topic) {
            describe(record, whole);
        }
        // A tombstone has no value, and a replay must give it none.
        putBytes(whole, "record", record.value() == null ? null : original);
        byte[] value = whole.toString().getBytes(UTF_8);
        int room = destination.room() - key.length;
        if (value.length > room) {
            int kept = Math.max(0, Math.min(original.length, room / 2 - LONGEST_MESSAGE));
            reject.put("truncated", true).put("recordBytes", original.length);
            reject.put("recordBase64", Arrays.copyOf(original, kept));
            value = reject.toString().getBytes(UTF_8);
        }
        return new Message(index, key, value);
    }

    private static void describe(InputRecord record, ObjectNode reject) {
        reject.put("timestamp", Instant.ofEpochMilli(record.timestamp()).toString());
        putBytes(reject, "key", record.key());
        for (InputRecord.Header header : record.headers()) {
            putBytes(
                    reject.withArrayProperty("headers").addObject().put("name", header.name()),
                    "value",
                    header.value());
        }
    }

    private static void putBytes(ObjectNode parent, String name, byte @Nullable [] bytes) {
        if (bytes != null && Utf8.isWellFormed(bytes)) {
            parent.put(name, new String(bytes, UTF_8));
        } else if (bytes != null) {
            parent.put(name + "Base64", bytes);
        }
    }

    /** The fields that every reject has. */
    public static ObjectNode head(String topology, RejectReason reason, String message) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("reason", reason.toString())
                .put("message", StringUtils.abbreviate(message, LONGEST_MESSAGE))
                .put("topology", topology);
    }
}

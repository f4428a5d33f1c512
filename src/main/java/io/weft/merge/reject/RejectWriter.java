package io.weft.merge.reject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Utf8;
import io.weft.merge.Destination;
import io.weft.merge.InputRecord;
import io.weft.merge.InputRow;
import io.weft.merge.Message;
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
        InputRow row = record.row();
        byte[] original = record.value();
        ObjectNode source = reject.putObject("source");
        if (row == null) {
            source.put("topic", record.topic())
                    .put("partition", record.partition())
                    .put("offset", record.offset());
            describe(record, reject);
        } else if (input.database().isPresent()) {
            source.put("database", input.database().get()).put("row", row.line());
            original = row.values() == null ? original : DatabaseRecords.original(plan, row.values());
        } else {
            source.put("file", record.topic()).put("line", row.line());
        }
        // A tombstone has no value, and a replay must give it none.
        putBytes(reject, "record", original);
        // The origin is the key: it is unique, so a compacted topic loses nothing.
        return fit(
                new Message(
                        index,
                        source.toString().getBytes(UTF_8),
                        reject.toString().getBytes(UTF_8)),
                destination);
    }

    /** The same reject or, if the destination would not take that, one with only the first bytes of its record. */
    public static Message fit(Message reject, Destination destination) {
        if (reject.size() <= destination.room()) {
            return reject;
        }
        ObjectNode cut = RejectReader.parse(requireNonNull(reject.value()));
        byte[] original = requireNonNullElse(RejectReader.bytes(cut, "record"), new byte[0]);
        int room = destination.room() - requireNonNull(reject.key()).length;
        int kept = Math.max(0, Math.min(original.length, room / 2 - LONGEST_MESSAGE));
        long recordBytes = cut.path("recordBytes").asLong(original.length);
        cut.retain("reason", "message", "topology", "output", "source")
                .put("truncated", true)
                .put("recordBytes", recordBytes)
                .put("recordBase64", Arrays.copyOf(original, kept));
        return new Message(reject.destination(), reject.key(), cut.toString().getBytes(UTF_8));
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

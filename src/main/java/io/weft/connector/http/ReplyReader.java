package io.weft.connector.http;

import static java.util.Objects.requireNonNull;

import io.weft.format.json.JsonDecoder;
import io.weft.format.json.JsonFields;
import io.weft.format.json.JsonSpan;
import io.weft.plan.ReferencePlan;
import io.weft.record.BadValueException;
import io.weft.reference.JoinKey;
import io.weft.reference.KeyEncoding;
import io.weft.reference.LookupResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the rows in a reply, and the key that each belongs to. Rows are matched to keys by Weft's own rules, as those of
 * a database are, and never by their order.
 */
final class ReplyReader {
    private static final Logger LOG = LoggerFactory.getLogger(ReplyReader.class);

    private final String name;
    private final JsonDecoder decoder;
    private final List<String> rowsPath;
    private final int[] keyFields;
    private final KeyEncoding encoding;
    private final LongSupplier unasked;

    /** @param unasked counts a row that matches none of the keys, and returns the count so far */
    ReplyReader(ReferencePlan reference, JsonFields fields, List<String> rowsPath, LongSupplier unasked) {
        this.name = reference.name();
        this.decoder = new JsonDecoder(fields, reference.projection());
        this.rowsPath = rowsPath;
        this.keyFields = reference.keyFields();
        this.encoding = reference.keyEncoding();
        this.unasked = unasked;
    }

    /**
     * Adds the reply's rows to the keys. A row that cannot be read fails its own key alone.
     *
     * @param isKeyList whether the reply may be an object with a member for each key
     * @param failure gives the result for a key that has a row with this fault
     * @throws BadValueException if the reply cannot be read, or it is unclear which key a row is for
     */
    void read(byte[] reply, List<AskedKey> keys, boolean isKeyList, Function<BadValueException, LookupResult> failure) {
        JsonSpan content = content(JsonSpan.of(reply, 0));
        Map<JoinKey, AskedKey> byKey = new HashMap<>();
        keys.forEach(asked -> byKey.put(asked.key(), asked));
        AskedKey only = keys.size() == 1 ? keys.get(0) : null;
        Map<AskedKey, JsonSpan> members = isKeyList ? membersByKey(content, keys) : null;
        if (members == null) {
            rowsOf(content).forEach(row -> add(row, only, byKey, failure));
        } else {
            members.forEach((asked, value) ->
                    rowsOf(value).forEach(row -> add(row, asked, Map.of(asked.key(), asked), failure)));
        }
    }

    private JsonSpan content(JsonSpan reply) {
        JsonSpan content = reply;
        for (String member : rowsPath) {
            if (!content.isNull()) {
                content = content.members().stream()
                        .filter(found -> found.name().equals(member))
                        .findFirst()
                        .orElseThrow(() -> new BadValueException("there is no '" + member + "', which 'rows' names"))
                        .value();
            }
        }
        return content;
    }

    private static List<JsonSpan> rowsOf(JsonSpan content) {
        List<JsonSpan> values = content.isArray() ? content.elements() : List.of(content);
        return values.stream().filter(value -> !value.isNull()).toList();
    }

    /** For a reply such as {@code {"A1": {...}, "A2": null}}, what it has for each key. Null for any other reply. */
    private @Nullable Map<AskedKey, JsonSpan> membersByKey(JsonSpan content, List<AskedKey> keys) {
        if (keyFields.length > 1 || !content.isObject()) {
            return null;
        }
        Map<String, AskedKey> byText = new HashMap<>();
        keys.forEach(asked -> byText.put(KeyEncoding.spell(asked.values()[0]), asked));
        Map<AskedKey, JsonSpan> members = new HashMap<>();
        for (JsonSpan.Member member : content.members()) {
            JsonSpan value = member.value();
            AskedKey asked = byText.get(member.name());
            if (asked == null || !(value.isObject() || value.isArray() || value.isNull())) {
                return null;
            }
            members.put(asked, value);
        }
        return members;
    }

    /** @param owner the key that the row was given for, if that is known without looking at the row */
    private void add(
            JsonSpan json,
            @Nullable AskedKey owner,
            Map<JoinKey, AskedKey> byKey,
            Function<BadValueException, LookupResult> failure) {
        Object[] row;
        try {
            row = decoder.decode(json.bytes(), json.from(), json.to());
        } catch (BadValueException unreadable) {
            AskedKey asked = owner != null ? owner : byKey.get(keyOf(decoder.readWhatFits(json)));
            if (asked == null) {
                throw unreadable;
            }
            asked.fail(failure.apply(unreadable));
            return;
        }
        for (int part = 0; part < keyFields.length; part++) {
            if (row[keyFields[part]] == null) {
                if (owner == null) {
                    throw new BadValueException("a row lacks a field of 'match', so it could be for any of the keys");
                }
                row[keyFields[part]] = owner.values()[part];
            }
        }
        AskedKey asked = byKey.get(requireNonNull(keyOf(row)));
        if (asked != null) {
            asked.add(row);
        } else if (unasked.getAsLong() == 1) {
            LOG.warn(
                    "The service gave the reference '{}' a row whose key differs from those that were asked for, if only in letter case."
                            + " Such rows match nothing, and the summary counts them as unasked. To accept whatever the service finds,"
                            + " give the field in 'match' a name that its replies do not have.",
                    name);
        }
    }

    private @Nullable JoinKey keyOf(Object[] row) {
        List<Object> values = new ArrayList<>(keyFields.length);
        for (int field : keyFields) {
            values.add(row[field]);
        }
        return encoding.key(values.toArray());
    }
}

package io.weft.connector.http;

import io.weft.format.json.JsonText;
import io.weft.record.RecordType;
import io.weft.reference.KeyEncoding;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The keys that go into one request. There is exactly one, unless the request has {@code {_keyList}}.
 *
 * @param type the fields of {@code match}
 * @param values for each key, a value of each of those fields
 */
record RequestKeys(RecordType type, List<Object[]> values) {
    /** One part of the only key, as text. */
    String text(int part) {
        return KeyEncoding.spell(values.get(0)[part]);
    }

    /** One part of the only key, as a JSON value. */
    String json(int part) {
        return JsonText.write(values.get(0)[part], type.field(part).type());
    }

    /** Every key as text, where {@code match} has one field. */
    List<String> texts() {
        return values.stream().map(key -> KeyEncoding.spell(key[0])).toList();
    }

    /** Every key as the element of a JSON array: a value if {@code match} has one field, and otherwise an object. */
    String jsonElements() {
        return values.stream()
                .map(key ->
                        type.size() == 1 ? JsonText.write(key[0], type.field(0).type()) : JsonText.write(key, type))
                .collect(Collectors.joining(","));
    }
}

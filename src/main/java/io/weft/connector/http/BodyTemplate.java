package io.weft.connector.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import io.weft.format.json.Json;
import io.weft.format.json.JsonText;
import io.weft.record.BadValueException;
import io.weft.record.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * The JSON body of a call. A key becomes one JSON value or a part of one string, so it can never add a member.
 *
 * @param places where each placeholder of the template stands
 */
record BodyTemplate(Template template, List<Place> places) {
    enum Place {
        VALUE,
        IN_STRING,
        /** {@code {_keyList}} between brackets of the template's own. */
        ELEMENTS,
        /** {@code {_keyList}} alone, which stands for the whole array. */
        ARRAY
    }

    /** @throws IllegalArgumentException with the rest of a sentence about the body, which never quotes it */
    static BodyTemplate parse(String text, List<String> keyNames) {
        Template template = Template.parse(text, keyNames);
        List<Place> places = new ArrayList<>();
        boolean inString = false;
        for (int i = 0; i < template.placeholders().size(); i++) {
            String before = template.literals().get(i);
            inString = endsInString(before, inString);
            if (template.placeholders().get(i) != Template.KEY_LIST) {
                places.add(inString ? Place.IN_STRING : Place.VALUE);
            } else if (inString) {
                throw new IllegalArgumentException("has " + Template.KEY_LIST_MARK
                        + " inside a string. It is a JSON array, so remove the quotes.");
            } else {
                places.add(before.stripTrailing().endsWith("[") ? Place.ELEMENTS : Place.ARRAY);
            }
        }
        try {
            // Where an empty array is valid, so is any value, and only a value. In a string, the brackets are text.
            Json.parse(template.fill(part -> "[]").getBytes(UTF_8), JsonParser::skipChildren);
        } catch (BadValueException invalid) {
            throw new IllegalArgumentException("must be JSON in which only {" + String.join("}, {", keyNames) + "} or "
                    + Template.KEY_LIST_MARK + " stand for values, as in '{\"ids\": " + Template.KEY_LIST_MARK + "}'.");
        }
        return new BodyTemplate(template, List.copyOf(places));
    }

    private static boolean endsInString(String json, boolean startsInString) {
        String unescaped = json.replaceAll("(?s)\\\\.", "");
        return startsInString ^ (unescaped.chars().filter(c -> c == '"').count() % 2 == 1);
    }

    String fill(RequestKeys keys) {
        return template.fillByIndex(index -> {
            int part = template.placeholders().get(index);
            return switch (places.get(index)) {
                case VALUE -> keys.json(part);
                case IN_STRING -> withoutQuotes(JsonText.write(keys.text(part), Type.VARCHAR));
                case ELEMENTS -> keys.jsonElements();
                case ARRAY -> "[" + keys.jsonElements() + "]";
            };
        });
    }

    private static String withoutQuotes(String json) {
        return json.substring(1, json.length() - 1);
    }
}

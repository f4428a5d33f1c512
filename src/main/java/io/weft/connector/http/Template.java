package io.weft.connector.http;

import io.weft.record.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Text with placeholders for keys. Braces around anything but a field of {@code match} or {@code _keyList} are text.
 *
 * @param literals the text before, between and after the placeholders
 * @param placeholders for each, the place of its field in {@code match}, or {@link #KEY_LIST}
 */
record Template(List<String> literals, List<Integer> placeholders) {
    static final int KEY_LIST = -1;
    static final String KEY_LIST_MARK = "{_keyList}";

    private static final Pattern BRACES = Pattern.compile("\\{([^{}\"]+)}");

    /** @param keyNames the fields of {@code match}, in their order */
    static Template parse(String text, List<String> keyNames) {
        List<String> literals = new ArrayList<>();
        List<Integer> placeholders = new ArrayList<>();
        int from = 0;
        for (Matcher braces = BRACES.matcher(text); braces.find(); ) {
            int part = Names.indexOf(braces.group(1), keyNames);
            if (part >= 0 || braces.group().equals(KEY_LIST_MARK)) {
                literals.add(text.substring(from, braces.start()));
                placeholders.add(part >= 0 ? part : KEY_LIST);
                from = braces.end();
            }
        }
        literals.add(text.substring(from));
        return new Template(List.copyOf(literals), List.copyOf(placeholders));
    }

    boolean isConstant() {
        return placeholders.isEmpty();
    }

    /** @param values gives the text for a placeholder, from its index in {@link #placeholders} */
    String fillByIndex(IntFunction<String> values) {
        StringBuilder text = new StringBuilder(literals.get(0));
        for (int i = 0; i < placeholders.size(); i++) {
            text.append(values.apply(i)).append(literals.get(i + 1));
        }
        return text.toString();
    }

    /** @param values gives the text for an element of {@link #placeholders} */
    String fill(IntFunction<String> values) {
        return fillByIndex(index -> values.apply(placeholders.get(index)));
    }
}

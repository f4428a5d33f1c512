package io.weft.format.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.base.Utf8;
import com.google.common.primitives.Bytes;
import io.weft.record.RecordType;
import io.weft.record.Texts;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** What can be told from a key that is neither JSON nor Avro. */
final class TextKeys {
    /** How Connect's StringConverter writes a record. It escapes nothing. */
    private static final Pattern STRUCT = Pattern.compile("Struct\\{(\\w+=.*)}", Pattern.DOTALL);

    private static final Splitter STRUCT_FIELDS = Splitter.onPattern(",(?=\\w+=)");

    private TextKeys() {}

    /** The key as one value, or no parts if it is binary or a record. */
    static List<KeyPart> plainValue(byte[] key) {
        return textOf(key).filter(text -> !STRUCT.matcher(text).matches()).map(text -> part(null, text)).stream()
                .toList();
    }

    /**
     * The fields of a key such as {@code Struct{id=2}}. A comma may be part of a value, so the key is believed only if
     * each piece names a different field of the pipe.
     */
    static List<KeyPart> structFields(byte[] key, RecordType type) {
        Matcher struct = STRUCT.matcher(textOf(key).orElse(""));
        if (!struct.matches()) {
            return List.of();
        }
        List<KeyPart> parts = STRUCT_FIELDS
                .splitToStream(struct.group(1))
                .map(field -> part(StringUtils.substringBefore(field, '='), StringUtils.substringAfter(field, '=')))
                .toList();
        long named = parts.stream()
                .map(part -> type.indexOf(requireNonNull(part.name())))
                .filter(field -> field >= 0)
                .distinct()
                .count();
        return named == parts.size() ? parts : List.of();
    }

    /** The bytes of a small binary number are valid UTF-8 too, but they include zeros, which text does not. */
    private static Optional<String> textOf(byte[] key) {
        return Utf8.isWellFormed(key) && !Bytes.contains(key, (byte) 0)
                ? Optional.of(new String(key, UTF_8))
                : Optional.empty();
    }

    private static KeyPart part(@Nullable String name, String text) {
        return new KeyPart(name, text, type -> Texts.parse(text, type));
    }
}

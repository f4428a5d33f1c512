package io.weft.connector.http;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.escape.Escaper;
import com.google.common.net.PercentEscaper;
import io.weft.record.BadValueException;
import io.weft.topology.yaml.Node;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The URL of a call. Keys go only into segments of its path and into its query, and are percent-encoded there, so no key
 * can choose the host or add a segment or a parameter.
 *
 * @param origin the scheme, the host and the port
 * @param query with its question mark, or empty
 * @param userInfo the decoded {@code user:password} before the host
 * @param shown what people may see of it
 */
record UrlTemplate(
        String origin,
        List<Template> segments,
        Template query,
        @Nullable String userInfo,
        String shown) {
    /** Most servers refuse a longer request line, and some do so by closing the connection, which would look like an outage. */
    static final int LONGEST = 8000;

    private static final Pattern PARTS = Pattern.compile("(?is)(https?://)([^/?#]*)([^?#]*)(\\?[^#]*)?");
    private static final int HIGHEST_PORT = 65_535;
    private static final Escaper ALL_BUT_UNRESERVED = new PercentEscaper("-._~", false);

    /** Servers remove these segments or step up by them, whether or not they are percent-encoded. */
    private static final Set<String> SPECIAL_SEGMENTS = Set.of("", ".", "..");

    /** @throws IllegalArgumentException with the rest of a sentence about the URL, which never quotes it */
    static UrlTemplate parse(Node.Scalar url, List<String> keyNames) {
        Matcher parts = PARTS.matcher(url.text().strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException("must start with http:// or https://, and have no # in it.");
        } else if (parts.group(2).contains("{")) {
            throw new IllegalArgumentException(
                    "has a placeholder before its path. A key may not choose the host, so put it in the path or the query.");
        }
        String path = parts.group(3);
        String query = requireNonNullElse(parts.group(4), "");
        URI sample = sample(parts.group(1) + parts.group(2), Template.parse(path + query, keyNames), keyNames);
        String origin = parts.group(1) + sample.getHost() + (sample.getPort() < 0 ? "" : ":" + sample.getPort());
        // A part of the path that came from an environment variable may be a token, and a path with @ may be the rest
        // of a password.
        boolean showsPath = url.written().contains(path) && !path.contains("@");
        return new UrlTemplate(
                origin,
                Splitter.on('/')
                        .splitToStream(path)
                        .skip(1)
                        .map(segment -> Template.parse(segment, keyNames))
                        .toList(),
                Template.parse(query, keyNames),
                sample.getUserInfo(),
                origin + (showsPath ? path : "/..."));
    }

    /** The URL with a letter for each key. */
    private static URI sample(String start, Template rest, List<String> keyNames) {
        String filled = rest.fill(part -> "x");
        if (filled.contains("{")) {
            throw new IllegalArgumentException("has braces that name no field of 'match'. It can have {"
                    + String.join("}, {", keyNames) + "} or " + Template.KEY_LIST_MARK + ".");
        }
        try {
            URI sample = new URI(start + filled).parseServerAuthority();
            if (sample.getHost() == null || sample.getPort() > HIGHEST_PORT) {
                throw new IllegalArgumentException("needs a host name, and a port of at most " + HIGHEST_PORT + ".");
            }
            return sample;
        } catch (URISyntaxException invalid) {
            throw new IllegalArgumentException("is not valid (" + invalid.getReason()
                    + "). Percent-encode spaces and other special characters, as in %20.");
        }
    }

    Stream<Template> templates() {
        return Stream.concat(segments.stream(), Stream.of(query));
    }

    /** @throws BadValueException if the keys cannot be put into this URL */
    URI fill(RequestKeys keys) {
        StringBuilder url = new StringBuilder(origin);
        for (Template segment : segments) {
            String filled = segment.fill(part -> encode(keys, part));
            if (!segment.isConstant() && SPECIAL_SEGMENTS.contains(filled)) {
                throw new BadValueException("a segment of a URL's path cannot be empty, '.' or '..'");
            }
            url.append('/').append(filled);
        }
        url.append(query.fill(part -> encode(keys, part)));
        if (url.length() > LONGEST) {
            throw new BadValueException("its URL would have more than " + LONGEST + " characters");
        }
        return URI.create(url.toString());
    }

    private static String encode(RequestKeys keys, int part) {
        if (part != Template.KEY_LIST) {
            return encode(keys.text(part));
        }
        List<String> texts = keys.texts();
        if (texts.stream().anyMatch(text -> text.isEmpty() || text.contains(","))) {
            throw new BadValueException("in a URL's list of keys, a key cannot be empty or have a comma");
        }
        return texts.stream().map(UrlTemplate::encode).collect(Collectors.joining(","));
    }

    private static String encode(String text) {
        try {
            return ALL_BUT_UNRESERVED.escape(text);
        } catch (IllegalArgumentException loneSurrogate) {
            throw new BadValueException("it is not valid Unicode text");
        }
    }

    @Override
    public String toString() {
        return shown;
    }
}

package io.weft.connector.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.net.HttpHeaders;
import io.weft.record.BadValueException;
import java.net.http.HttpRequest;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that is sent in a call, with placeholders for the keys. */
record RequestTemplate(
        Method method,
        UrlTemplate url,
        Map<String, Template> headers,
        @Nullable BodyTemplate body) {
    /** What the value of a header can carry unchanged. */
    static final CharMatcher HEADER_TEXT = CharMatcher.inRange(' ', '~');

    private static final String JSON = "application/json";

    enum Method {
        GET,
        POST
    }

    /** The elements of {@link Template#placeholders} that occur anywhere in the request. */
    Set<Integer> placeholders() {
        return templates().flatMap(template -> template.placeholders().stream()).collect(Collectors.toSet());
    }

    boolean takesKeyList() {
        return placeholders().contains(Template.KEY_LIST);
    }

    private Stream<Template> templates() {
        return Stream.concat(url.templates(), headersAndBody());
    }

    private Stream<Template> headersAndBody() {
        return Stream.concat(headers.values().stream(), Stream.ofNullable(body).map(BodyTemplate::template));
    }

    /** Every piece of fixed text that may hold a secret. */
    Stream<String> confidentialTexts() {
        Stream<String> literals = templates()
                .flatMap(template -> template.literals().stream())
                .filter(literal -> !url.shown().contains(literal));
        return Stream.concat(literals, Stream.ofNullable(url.userInfo()).flatMap(user -> Stream.of(user, basic(user))));
    }

    /** @throws BadValueException if the keys cannot be put into this request */
    HttpRequest.Builder fill(RequestKeys keys) {
        HttpRequest.Builder request = HttpRequest.newBuilder(url.fill(keys))
                .header(HttpHeaders.ACCEPT, JSON)
                .header(HttpHeaders.ACCEPT_ENCODING, "gzip")
                .header(HttpHeaders.USER_AGENT, "weft");
        if (url.userInfo() != null) {
            request.header(HttpHeaders.AUTHORIZATION, "Basic " + basic(url.userInfo()));
        }
        if (body != null) {
            request.header(HttpHeaders.CONTENT_TYPE, JSON).POST(HttpRequest.BodyPublishers.ofString(body.fill(keys)));
        } else if (method == Method.POST) {
            request.POST(HttpRequest.BodyPublishers.noBody());
        }
        headers.forEach((name, value) -> request.setHeader(name, value.fill(part -> headerText(keys.text(part)))));
        return request;
    }

    private static String basic(String userInfo) {
        String credentials = userInfo.contains(":") ? userInfo : userInfo + ":";
        return Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
    }

    /** A server strips the spaces around a header's value, and would then answer for another key. */
    private static String headerText(String key) {
        if (key.isEmpty()
                || key.length() > UrlTemplate.LONGEST
                || !HEADER_TEXT.matchesAllOf(key)
                || !key.strip().equals(key)) {
            throw new BadValueException("a header takes 1 to " + UrlTemplate.LONGEST
                    + " printable ASCII characters, with no space at either end");
        }
        return key;
    }

    /** Leaves out the headers and the body, which may hold secrets. */
    @Override
    public String toString() {
        return method + " " + url;
    }
}

package io.weft.observe.http;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** A whole response. */
record Reply(int status, String type, String body) {
    static final String TEXT = "text/plain; charset=utf-8";

    private static final String JSON = "application/json";
    private static final String OWN_ASSETS_ONLY =
            "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    static Reply json(String body) {
        return new Reply(HttpStatus.OK_200, JSON, body);
    }

    static Reply error(int status, String message) {
        return new Reply(
                status,
                JSON,
                JsonNodeFactory.instance.objectNode().put("error", message).toString());
    }

    void send(Response response, Callback callback) {
        response.setStatus(status);
        HttpFields.Mutable headers = response.getHeaders();
        headers.put(HttpHeader.CONTENT_TYPE, type)
                .put(HttpHeader.CACHE_CONTROL, "no-store")
                .put("X-Content-Type-Options", "nosniff");
        if (type.startsWith("text/html")) {
            headers.put("Content-Security-Policy", OWN_ASSETS_ONLY);
        }
        switch (status) {
            case HttpStatus.UNAUTHORIZED_401 -> headers.put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
            case HttpStatus.METHOD_NOT_ALLOWED_405 -> headers.put(HttpHeader.ALLOW, "GET, HEAD");
            case HttpStatus.SERVICE_UNAVAILABLE_503 -> headers.put(HttpHeader.RETRY_AFTER, "1");
            default -> {}
        }
        Content.Sink.write(response, true, body, callback);
    }
}

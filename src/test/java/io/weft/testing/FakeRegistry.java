package io.weft.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.weft.format.RegistrySettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.jspecify.annotations.Nullable;

/** A schema registry on loopback, with the part of Confluent's API that serializers use, and backward compatibility. */
public final class FakeRegistry implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern BY_ID = Pattern.compile("/schemas/ids/(\\d+)");
    private static final Pattern USES = Pattern.compile("/schemas/ids/(\\d+)/versions");
    private static final Pattern BY_SUBJECT = Pattern.compile("/subjects/([^/]+)(/versions(?:/(\\w+))?)?");

    private final HttpServer server;
    private final List<ObjectNode> schemas = new ArrayList<>();
    private final Map<String, List<Integer>> subjects = new HashMap<>();
    private final AtomicInteger requests = new AtomicInteger();
    private volatile @Nullable String authorization;
    private volatile boolean readOnly;
    private int failures;
    private int failureStatus;
    private int denials;

    private record Answer(int status, JsonNode body) {}

    private FakeRegistry(HttpServer server) {
        this.server = server;
        server.createContext("/", this::handle);
        server.start();
    }

    public static FakeRegistry start() throws IOException {
        return start(0);
    }

    public static FakeRegistry start(int port) throws IOException {
        return new FakeRegistry(HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0));
    }

    public static FakeRegistry startWithTls(SSLContext context) throws IOException {
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(context));
        return new FakeRegistry(server);
    }

    public URI url() {
        return URI.create((server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort());
    }

    public RegistrySettings settings() {
        return new RegistrySettings(url(), null, null, null);
    }

    public void requireLogin(String user, String password) {
        authorization = "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    public void refuseRegistrations() {
        readOnly = true;
    }

    /** Answers the next requests with the status and no body. A count of 0 ends an outage. */
    public synchronized void failNext(int count, int status) {
        failures = count;
        failureStatus = status;
    }

    /** Answers the next requests as a registry does that has not yet loaded its schemas. */
    public synchronized void denyNext(int count) {
        denials = count;
    }

    public int requests() {
        return requests.get();
    }

    /** Adds a version whether or not it is compatible, and gives its id. It refers to version 1 of each other subject. */
    public synchronized int register(String subject, String schema, String... referredSubjects) {
        ObjectNode entry = JSON.createObjectNode().put("schema", schema);
        for (String referred : referredSubjects) {
            entry.withArray("references")
                    .addObject()
                    .put("name", referred)
                    .put("subject", referred)
                    .put("version", 1);
        }
        if (!schemas.contains(entry)) {
            schemas.add(entry);
        }
        int id = schemas.indexOf(entry) + 1;
        List<Integer> ids = subjects.computeIfAbsent(subject, added -> new ArrayList<>());
        if (!ids.contains(id)) {
            ids.add(id);
        }
        return id;
    }

    /** The subject's schemas, oldest first. */
    public synchronized List<String> versions(String subject) {
        return subjects.getOrDefault(subject, List.of()).stream()
                .map(id -> schemas.get(id - 1).path("schema").asText())
                .toList();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            requests.incrementAndGet();
            Answer answer = answer(exchange, JSON.readTree(exchange.getRequestBody()));
            byte[] body = answer.body().toString().getBytes(UTF_8);
            exchange.getResponseHeaders().add("Content-Type", "application/vnd.schemaregistry.v1+json");
            exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private synchronized Answer answer(HttpExchange exchange, JsonNode body) {
        Matcher byId = BY_ID.matcher(exchange.getRequestURI().getPath());
        Matcher bySubject = BY_SUBJECT.matcher(exchange.getRequestURI().getPath());
        Matcher uses = USES.matcher(exchange.getRequestURI().getPath());
        if (denials > 0) {
            denials--;
            return error(404, 40403, "Schema not found");
        } else if (failures > 0) {
            failures--;
            return new Answer(failureStatus, JSON.missingNode());
        } else if (authorization != null
                && !authorization.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            return error(401, 401, "Unauthorized");
        } else if (byId.matches()) {
            int id = Integer.parseInt(byId.group(1));
            return id < 1 || id > schemas.size()
                    ? error(404, 40403, "Schema not found")
                    : new Answer(200, schemas.get(id - 1));
        } else if (uses.matches()) {
            ArrayNode versions = JSON.createArrayNode();
            subjects.forEach((subject, ids) -> {
                if (ids.contains(Integer.valueOf(uses.group(1)))) {
                    versions.addObject().put("subject", subject);
                }
            });
            return new Answer(200, versions);
        } else if (!bySubject.matches()) {
            return error(404, 404, "HTTP 404 Not Found");
        }
        String subject = bySubject.group(1);
        if (exchange.getRequestMethod().equals("POST")) {
            return post(subject, new Schema.Parser().parse(body.path("schema").asText()), bySubject.group(2) != null);
        }
        String version = bySubject.group(3);
        return version(subject, "latest".equals(version) ? versions(subject).size() : Integer.parseInt(version));
    }

    private Answer post(String subject, Schema schema, boolean registers) {
        List<Schema> versions = versions(subject).stream()
                .map(text -> new Schema.Parser().parse(text))
                .toList();
        if (registers && readOnly) {
            return error(403, 40301, "User is denied operation Write");
        } else if (!registers || versions.contains(schema)) {
            return version(subject, versions.indexOf(schema) + 1);
        } else if (!versions.isEmpty()
                && SchemaCompatibility.checkReaderWriterCompatibility(schema, versions.get(versions.size() - 1))
                                .getType()
                        != SchemaCompatibility.SchemaCompatibilityType.COMPATIBLE) {
            return error(409, 409, "Schema being registered is incompatible with an earlier schema");
        }
        return new Answer(200, JSON.createObjectNode().put("id", register(subject, schema.toString())));
    }

    private Answer version(String subject, int version) {
        List<Integer> ids = subjects.get(subject);
        if (ids == null) {
            return error(404, 40401, "Subject not found");
        } else if (version < 1 || version > ids.size()) {
            return error(404, 40402, "Version not found");
        }
        int id = ids.get(version - 1);
        return new Answer(
                200,
                schemas.get(id - 1)
                        .deepCopy()
                        .put("subject", subject)
                        .put("id", id)
                        .put("version", version));
    }

    private static Answer error(int status, int code, String message) {
        return new Answer(
                status, JSON.createObjectNode().put("error_code", code).put("message", message));
    }

    @Override
    public void close() {
        server.stop(0);
    }
}

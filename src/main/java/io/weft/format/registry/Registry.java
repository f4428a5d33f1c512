package io.weft.format.registry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.net.UrlEscapers;
import io.weft.format.RegistrySettings;
import io.weft.format.avro.AvroSchemas;
import io.weft.record.BadValueException;
import io.weft.support.Retrier;
import io.weft.support.RunFailedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;

/**
 * The schemas of a registry, for any number of threads. Every method waits outages out, and throws
 * {@link RunFailedException} if the registry refuses Weft or is no registry.
 */
public final class Registry {
    /**
     * The API's error codes for a missing subject, version or schema begin here. A 404 without one does not come from a
     * registry.
     */
    private static final int FIRST_NOT_FOUND_CODE = 40401;

    private static final int MOST_REFERENCES = 1000;
    private static final int LONGEST_QUOTE = 1000;

    private final RegistrySettings settings;
    private final Retrier retrier;
    private final RegistryHttp http;
    private final Map<Integer, Schema> schemas = new ConcurrentHashMap<>();

    /** Remembers unknown ids briefly, so that a topic full of one bad id does not cause a request for each message. */
    private final Cache<Integer, String> unusable = CacheBuilder.newBuilder()
            .maximumSize(10_000)
            .expireAfterWrite(Duration.ofSeconds(1))
            .build();

    private volatile boolean hasAnswered;

    /** The id of the last schema that the registry gave, or 0. Asking for it again shows whether the registry is whole. */
    private volatile int knownId;

    public Registry(RegistrySettings settings, Retrier retrier) {
        this.settings = settings;
        this.retrier = retrier;
        this.http = new RegistryHttp(settings);
    }

    /** @throws BadValueException if the registry has no usable Avro schema with the id */
    public Schema byId(int id) {
        Schema known = schemas.get(id);
        if (known != null) {
            return known;
        }
        String fault = unusable.getIfPresent(id);
        if (fault == null) {
            try {
                Schema schema = parse(find("/schemas/ids/" + id)
                        .orElseThrow(() -> new BadValueException("the registry has no schema with that id")));
                schemas.put(id, schema);
                knownId = id;
                return schema;
            } catch (BadValueException unknown) {
                fault = "the frame names schema " + id + ", but " + unknown.getMessage();
                unusable.put(id, fault);
            }
        }
        throw new BadValueException(fault);
    }

    /** The schema with the id, or empty if the registry has none, has one that is not Avro, or does not let Weft read it. */
    public Optional<Schema> findById(int id) {
        Optional<Schema> schema = findAvro("/schemas/ids/" + id);
        schema.ifPresent(found -> knownId = id);
        return schema;
    }

    /** Until the registry has given some schema, its "not found" may only mean that it has not loaded any yet. */
    public boolean hasGivenSchema() {
        return knownId > 0;
    }

    /** Whether the subject exists, holds Avro, and may be read. */
    public boolean hasAvroSubject(String subject) {
        return findAvro(pathOf(subject) + "/versions/latest").isPresent();
    }

    /** The subjects under which a schema is registered, or none if the registry does not tell. */
    public List<String> subjectsOf(int id) {
        JsonNode versions = retrier.retry(() -> http.send("/schemas/ids/" + id + "/versions", null))
                .body();
        return versions.isArray() ? versions.findValuesAsText("subject") : List.of();
    }

    private Optional<Schema> findAvro(String path) {
        try {
            return find(path, true).map(this::parse);
        } catch (BadValueException notAvro) {
            return Optional.empty();
        }
    }

    /**
     * Empty if there is no such subject.
     *
     * @throws BadValueException if its latest schema is not usable Avro
     */
    public Optional<Schema> latest(String subject) {
        return find(pathOf(subject) + "/versions/latest").map(this::parse);
    }

    /** Gives the schema's id, and adds it to the subject if it is not there yet. */
    public int register(String subject, Schema schema) {
        JsonNode body = JsonNodeFactory.instance.objectNode().put("schema", schema.toString());
        RegistryHttp.Answer answer = retrier.retry(() -> http.send(pathOf(subject) + "/versions", body));
        if (answer.status() == 403) {
            // An account that may only read can still use a schema that someone else has registered.
            RegistryHttp.Answer existing = retrier.retry(() -> http.send(pathOf(subject), body));
            answer = existing.isSuccess() ? existing : answer;
        }
        if (answer.status() == 409 || answer.status() == 422) {
            String remedy = answer.status() == 409
                    ? " It is incompatible with the subject's earlier versions: set 'schema' to one that is compatible,"
                            + " or write to another topic."
                    : "";
            throw new RunFailedException("The schema registry at " + settings + " refused the schema for the subject '"
                    + subject + "'." + remedy + " It said: "
                    + StringUtils.abbreviate(answer.body().path("message").asText(), LONGEST_QUOTE));
        } else if (!answer.isSuccess() || !answer.body().path("id").isInt()) {
            throw refusal(answer);
        }
        return answer.body().path("id").intValue();
    }

    private static String pathOf(String subject) {
        return "/subjects/" + UrlEscapers.urlPathSegmentEscaper().escape(subject);
    }

    private Optional<JsonNode> find(String path) {
        return find(path, false);
    }

    /**
     * A registry that is starting or failing over may deny a schema that it has. So "not found" is believed only if the
     * registry still gives a schema that it gave before, and then says "not found" a second time.
     */
    private Optional<JsonNode> find(String path, boolean mayBeForbidden) {
        return retrier.retry(() -> get(path, mayBeForbidden).or(() -> {
            int id = knownId;
            if (id > 0 && get("/schemas/ids/" + id, true).isEmpty()) {
                throw http.outage("it no longer has schema " + id, null);
            }
            return get(path, mayBeForbidden);
        }));
    }

    private Optional<JsonNode> get(String path, boolean mayBeForbidden) {
        RegistryHttp.Answer answer = http.send(path, null);
        boolean missing =
                (answer.status() == 404 && answer.body().path("error_code").asInt() >= FIRST_NOT_FOUND_CODE)
                        || (answer.status() == 403 && mayBeForbidden);
        if (missing || (answer.isSuccess() && answer.body().path("schema").isTextual())) {
            hasAnswered = true;
            if (answer.body().path("id").isInt()) {
                knownId = answer.body().path("id").intValue();
            }
            return missing ? Optional.empty() : Optional.of(answer.body());
        } else if (answer.status() == 404 && hasAnswered) {
            // A proxy answers with a plain 404 while it has no registry behind it.
            throw http.outage("HTTP 404", null);
        }
        throw refusal(answer);
    }

    private RunFailedException refusal(RegistryHttp.Answer answer) {
        return new RunFailedException(
                answer.status() == 401 || answer.status() == 403
                        ? "The schema registry at " + settings + " refused access (HTTP " + answer.status()
                                + "). Check the registry's 'user' and 'password', and what that user may do."
                        : settings + " did not answer as a schema registry does (HTTP " + answer.status()
                                + "). Check the registry's 'url', with its path.");
    }

    private Schema parse(JsonNode entry) {
        List<String> texts = new ArrayList<>();
        collect(entry, new HashSet<>(), texts);
        return AvroSchemas.parseWriter(texts);
    }

    /** Puts each schema after those that it refers to. */
    private void collect(JsonNode entry, Set<String> seen, List<String> texts) {
        String kind = entry.path("schemaType").asText("AVRO");
        if (!kind.equals("AVRO")) {
            throw new BadValueException("that schema is of type " + BadValueException.quote(kind) + ", not Avro");
        } else if (seen.size() > MOST_REFERENCES) {
            throw new BadValueException("that schema has more than the limit of " + MOST_REFERENCES + " references");
        }
        for (JsonNode reference : entry.path("references")) {
            String subject = reference.path("subject").asText();
            int version = reference.path("version").asInt();
            String path = pathOf(subject) + "/versions/" + (version < 0 ? "latest" : version);
            if (seen.add(path)) {
                JsonNode referred = find(path)
                        .orElseThrow(() -> new BadValueException("that schema refers to version " + version + " of '"
                                + subject + "', which the registry does not have"));
                collect(referred, seen, texts);
            }
        }
        texts.add(entry.path("schema").asText());
    }
}

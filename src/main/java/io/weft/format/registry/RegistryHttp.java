package io.weft.format.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.weft.format.Limits;
import io.weft.format.RegistrySettings;
import io.weft.support.Certificates;
import io.weft.support.OutageException;
import io.weft.support.RunFailedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Base64;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Single requests to the registry. Redirects are not followed, since they could take the password elsewhere. */
final class RegistryHttp {
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final ObjectMapper JSON = new ObjectMapper();

    private final RegistrySettings settings;
    private final String base;
    private final @Nullable String authorization;
    private final HttpClient client;

    /** @param body missing if it is not JSON */
    record Answer(int status, JsonNode body) {
        boolean isSuccess() {
            return status / 100 == 2;
        }
    }

    RegistryHttp(RegistrySettings settings) {
        this.settings = settings;
        URI url = settings.url();
        if (url.getHost() == null || !Set.of("http", "https").contains(String.valueOf(url.getScheme()))) {
            throw new RunFailedException("The registry's 'url' must begin with http:// or https:// and a host name.");
        }
        base = settings + StringUtils.stripEnd(url.getRawPath(), "/");
        String credentials = settings.user() != null || settings.password() != null
                ? requireNonNullElse(settings.user(), "") + ":" + requireNonNullElse(settings.password(), "")
                : url.getUserInfo();
        authorization =
                credentials == null ? null : "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
        HttpClient.Builder builder =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
        Path certificate = settings.certificate();
        client = (certificate == null
                        ? builder
                        : builder.sslContext(Certificates.trusting(certificate, "The registry's 'certificate'")))
                .build();
    }

    /**
     * A GET, or with a body a POST.
     *
     * @throws OutageException if the registry is away, busy or failing
     */
    Answer send(String path, @Nullable JsonNode body) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path))
                .timeout(TIMEOUT)
                .header("Accept", MEDIA_TYPE + ", application/json");
        if (authorization != null) {
            request.header("Authorization", authorization);
        }
        if (body != null) {
            request.header("Content-Type", MEDIA_TYPE).POST(HttpRequest.BodyPublishers.ofString(body.toString()));
        }
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        int status = exchange(request.build(), received);
        if (status >= 500 || status == 429 || status == 408) {
            throw outage("HTTP " + status, null);
        } else if (received.size() > Limits.RECORD_BYTES) {
            throw new RunFailedException("The schema registry at " + settings + " gave an answer of more than "
                    + Limits.RECORD_BYTES + " bytes, which is the limit.");
        }
        try {
            return new Answer(status, JSON.readTree(received.toByteArray()));
        } catch (IOException notJson) {
            return new Answer(status, MissingNode.getInstance());
        }
    }

    OutageException outage(String why, @Nullable Throwable cause) {
        return new OutageException("the schema registry at " + settings + " (" + why + ")", cause);
    }

    /** The request's own timeout ends with the headers, so the wait for the whole answer has one too. */
    private int exchange(HttpRequest request, ByteArrayOutputStream received) {
        Future<HttpResponse<Void>> response = client.sendAsync(
                request,
                HttpResponse.BodyHandlers.ofByteArrayConsumer(
                        chunk -> chunk.filter(bytes -> received.size() <= Limits.RECORD_BYTES)
                                .ifPresent(received::writeBytes)));
        try {
            return response.get(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS).statusCode();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new CancellationException("Stopped while asking the schema registry");
        } catch (ExecutionException | TimeoutException failure) {
            if (ExceptionUtils.indexOfType(failure, CertificateException.class) >= 0) {
                throw new RunFailedException(
                        "The certificate of the schema registry at " + settings + " is not trusted, or is for another"
                                + " host. Set the registry's 'certificate' to the PEM file of its authority.",
                        failure);
            }
            throw outage("no answer", failure);
        } finally {
            response.cancel(true);
        }
    }
}

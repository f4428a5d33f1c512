package io.weft.topology;

import io.weft.format.RegistrySettings;
import io.weft.topology.yaml.Node;
import io.weft.topology.yaml.Section;
import io.weft.topology.yaml.Setting;
import java.net.URI;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Reads {@code kafka} and {@code registry}. No message here quotes a value, since any may be a secret. */
final class ConnectionReader {
    private ConnectionReader() {}

    static Map<String, String> kafka(Section section) {
        Map<String, String> properties = new LinkedHashMap<>();
        for (Node.Entry entry : section.entries()) {
            if (Topology.ownsKafkaProperty(entry.name())) {
                section.refuse(entry.name(), "is set by Weft, whose guarantees rest on it. Remove it.");
            } else {
                section.text(entry.name()).ifPresent(value -> properties.put(entry.name(), value));
            }
        }
        return properties;
    }

    static Optional<RegistrySettings> registry(Section section, EndpointReader paths) {
        Optional<URI> url = section.text("url")
                .flatMap(Setting.parsedBy(URI::create, "a URL").read())
                .filter(uri -> uri.getHost() != null
                        && !hasPasswordBeyondHost(uri)
                        && Set.of("http", "https").contains(String.valueOf(uri.getScheme())));
        String user = section.text("user").orElse(null);
        String password = section.text("password").orElse(null);
        Path certificate = paths.path(section, "certificate").orElse(null);
        if (url.isEmpty()) {
            section.refuse(
                    "url",
                    "must be an address such as https://registry.example.com:8081. Put an account under 'user' and 'password'.");
        }
        section.require("url", "http://localhost:8081");
        section.finish();
        return url.map(uri -> new RegistrySettings(uri, user, password, certificate));
    }

    /** A password with a '/', '?' or '#' ends the authority early, so its start would be shown as the host and port. */
    private static boolean hasPasswordBeyondHost(URI uri) {
        return StringUtils.substringAfter(uri.toString(), uri.getRawAuthority()).contains("@");
    }
}

package io.weft.connector.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps passwords out of what is shown, whether they came by {@code password} or inside the URL. */
final class Secrets {
    private static final Pattern OPTIONS = Pattern.compile("[?;&:(,][\\w.-]+=");
    private static final Pattern SCHEME = Pattern.compile("jdbc:\\w+:(\\w+:)?(//)?");
    private static final Pattern SECRET_OPTION =
            Pattern.compile("(?i)(?:pass|pwd|secret|token|key)\\w*=(\\{[^}]*}|[^&;]+)");
    private static final Pattern USER_INFORMATION = Pattern.compile("(?://[^:/@]*:|:[^:/@]+/)([^/].*)@");

    private final String url;
    private final List<String> secrets = new ArrayList<>();

    Secrets(JdbcSettings settings) {
        this.url = settings.url();
        Stream.of(SECRET_OPTION, USER_INFORMATION)
                .flatMap(pattern -> pattern.matcher(url).results())
                .forEach(found -> secrets.addAll(List.of(found.group(1), decoded(found.group(1)))));
        Optional.ofNullable(settings.password())
                .filter(password -> !password.isEmpty())
                .ifPresent(secrets::add);
        secrets.sort(Comparator.comparingInt(String::length).reversed());
    }

    /** The URL without its options and without a user and password before the host. */
    static String address(String url) {
        Matcher scheme = SCHEME.matcher(url);
        if (!scheme.lookingAt()) {
            return "the database";
        }
        Matcher options = OPTIONS.matcher(url);
        String rest = url.substring(scheme.end(), options.find(scheme.end()) ? options.start() : url.length());
        return scheme.group() + (url.startsWith("jdbc:sqlite:") ? rest : rest.substring(rest.lastIndexOf('@') + 1));
    }

    String hide(String message) {
        String shown = message.replace(url, address(url));
        for (String secret : secrets) {
            shown = shown.replace(secret, "***");
        }
        return shown;
    }

    private static String decoded(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException notEncoded) {
            return text;
        }
    }
}

package io.weft.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.testing.Http;
import io.weft.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Base64;
import java.util.UUID;
import java.util.stream.Stream;

/** A real Kubernetes API server on loopback, with no node. Its one namespace holds pods to the restricted profile. */
final class ApiServer {
    static final String NAMESPACE = "weft";

    private ApiServer() {}

    /** Afterwards, helm and kubectl of these programs talk to it and to no other cluster. */
    static void start(Programs programs, Path folder)
            throws IOException, InterruptedException, GeneralSecurityException {
        Stream.of("etcd", "kube-apiserver", "kubectl", "helm").forEach(Programs::find);
        String client = "http://127.0.0.1:" + Http.freePort();
        String peer = "http://127.0.0.1:" + Http.freePort();
        programs.start(
                "etcd --listen-client-urls %1$s --advertise-client-urls %1$s --listen-peer-urls %2$s --initial-advertise-peer-urls %2$s --initial-cluster default=%2$s"
                        .formatted(client, peer),
                "--data-dir=" + folder.resolve("etcd"));

        String token = UUID.randomUUID().toString();
        Path tokens = Files.writeString(folder.resolve("tokens.csv"), token + ",admin,1,system:masters\n");
        byte[] secret = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        Path key = Files.writeString(
                folder.resolve("accounts.key"),
                "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(secret)
                        + "\n-----END PRIVATE KEY-----\n");
        int port = Http.freePort();
        String address = "https://127.0.0.1:" + port;
        Process server = programs.start(
                "kube-apiserver --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none"
                        + " --anonymous-auth=false --authorization-mode=RBAC --service-cluster-ip-range=10.0.0.0/24",
                "--secure-port=" + port,
                "--etcd-servers=" + client,
                "--cert-dir=" + folder.resolve("certs"),
                "--token-auth-file=" + tokens,
                "--service-account-issuer=" + address,
                "--service-account-key-file=" + key,
                "--service-account-signing-key-file=" + key);

        Path configuration = Files.writeString(folder.resolve("kubeconfig"), """
                apiVersion: v1
                kind: Config
                current-context: test
                clusters: [{name: test, cluster: {server: "%s", certificate-authority: certs/apiserver.crt}}]
                users: [{name: test, user: {token: "%s"}}]
                contexts: [{name: test, context: {cluster: test, user: test, namespace: %s}}]
                """.formatted(address, token, NAMESPACE));
        programs.with("KUBECONFIG", configuration.toString())
                .with("KUBECACHEDIR", folder.resolve("cache").toString());
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(500))
                .failFast(() -> assertThat(server.isAlive())
                        .as(programs.log("kube-apiserver"))
                        .isTrue())
                .until(() -> programs.run("kubectl get --raw /readyz").code() == 0);
        programs.run("kubectl create namespace " + NAMESPACE).succeeded();
        programs.run("kubectl label namespace " + NAMESPACE
                        + " pod-security.kubernetes.io/enforce=restricted pod-security.kubernetes.io/warn=restricted")
                .succeeded();
    }
}

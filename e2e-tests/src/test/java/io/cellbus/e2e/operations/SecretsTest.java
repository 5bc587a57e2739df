package io.cellbus.e2e.operations;

import static io.cellbus.e2e.command.Run.cellbus;
import static io.cellbus.e2e.fixture.Replies.ok;
import static io.cellbus.e2e.fixture.Replies.refused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.cellbus.api.Limits;
import io.cellbus.api.Reason;
import io.cellbus.e2e.fixture.SharedCellTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A secret's value goes in and never comes out. */
class SecretsTest extends SharedCellTest {
    private static final String VALUE = "correct horse battery staple";

    @Test
    void noReplyHoldsTheValue() {
        JsonNode created = ok(api.put("/secrets/s", Map.of("value", VALUE, "description", "first")));
        assertThat(List.of(created, ok(api.get("/secrets/s")), ok(api.get("/secrets"))))
                .allSatisfy(reply -> {
                    assertThat(reply.toString()).contains("first").doesNotContain(VALUE);
                    assertThat(reply.findValues("value")).isEmpty();
                    assertThat(reply.findValuesAsText("error")).containsExactly("");
                });
        ok(api.delete("/secrets/s"));
        refused(api.get("/secrets/s"), Reason.NOT_FOUND);
    }

    @Test
    void onlyAnotherValueChangesIt() {
        JsonNode created = ok(api.put("/secrets/s", Map.of("value", VALUE)));
        assertThat(ok(api.put("/secrets/s", created))).isEqualTo(created);
        assertThat(ok(api.put("/secrets/s", Map.of("value", VALUE)))).isEqualTo(created);
        assertThat(ok(api.put("/secrets/s", Map.of("value", "other"))).path("etag"))
                .isNotEqualTo(created.path("etag"));
    }

    @Test
    void badValuesAndLesserTokensAreRefused() {
        refused(api.put("/secrets/s", Map.of()), Reason.INVALID_ARGUMENT);
        refused(api.put("/secrets/s", Map.of("value", "")), Reason.INVALID_ARGUMENT);
        refused(api.put("/secrets/s", Map.of("value", "x".repeat(64 * Limits.KIB + 1))), Reason.TOO_LARGE);
        refused(api.granted("a.#", "MANAGE").get("/secrets"), Reason.PERMISSION_DENIED);
        refused(api.request().get(api.url() + "/v1/secret-keys"), Reason.PERMISSION_DENIED);
        assertThat(ok(api.get("/secrets")).path("secrets")).isEmpty();
    }

    @Test
    void theCommandLineChangesAValueAndRotatesTheLocalKey(@TempDir Path directory) throws IOException {
        Path data = objects.getParent();
        String old = ok(api.put("/secrets/s", Map.of("value", "first")))
                .at("/status/keyId")
                .asText();
        Path yaml = Files.writeString(directory.resolve("s.yaml"), "kind: Secret\nname: s\nvalue: " + VALUE);
        assertThat(cellbus("apply", "-f", yaml).as(api).succeeds()).endsWith(" changed\n");
        JsonNode before = ok(api.get("/secrets/s"));

        String listed = cellbus("rotate-key", "--data", data).succeeds();
        JsonNode after = ok(api.put("/secrets/s", Map.of("value", VALUE)));
        String current = after.at("/status/keyId").asText();
        assertThat(after.path("etag")).as("the etag, given the same value").isEqualTo(before.path("etag"));
        assertThat(listed).contains(current).doesNotContain(old);
        assertThat(data.resolve("secrets.keys")).content().contains(current).doesNotContain(old);
        assertThat(data.resolve("secrets.retired")).content().contains(old);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(data.resolve("secrets.keys"))))
                .isEqualTo("rw-------");
    }
}

package io.cellbus.flink.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TopicAddressTest {
    private static TopicAddress withTokenFile(String file) {
        return new TopicAddress("http://127.0.0.1:1", "default", "t", file, null);
    }

    @Test
    void readsATokenAsAnEditorSavesIt(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("token"), "\uFEFFsecret\r\n");

        assertThat(withTokenFile(file.toString()).token()).isEqualTo("secret");
    }

    @Test
    void doesNotRepeatATokenThatWasGivenAsThePath() {
        assertThatThrownBy(withTokenFile("secret")::token)
                .hasMessageContaining("'token-file'")
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }
}

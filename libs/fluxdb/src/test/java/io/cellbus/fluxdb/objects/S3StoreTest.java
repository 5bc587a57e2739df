package io.cellbus.fluxdb.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("servers")
class S3StoreTest extends ObjectStoreContract {
    private static MinioServer minio;

    @BeforeAll
    static void startMinio(@TempDir Path directory) throws Exception {
        minio = new MinioServer(directory);
    }

    @AfterAll
    static void stopMinio() {
        if (minio != null) {
            minio.close();
        }
    }

    @Override
    ObjectStore open() throws IOException {
        return new S3Store(minio.settings);
    }

    @ParameterizedTest
    @CsvSource({
        "absent,   test-access, test-secret,  ,          the bucket does not exist",
        "absent,   test-access, test-secret,  us-east-1, the bucket does not exist",
        "messages, unknown,     test-secret,  ,          does not know the access key",
        "messages, test-access, wrong-secret, ,          the secret key is wrong",
        "messages, test-access, wrong-secret, us-east-1, the secret key is wrong",
        "No_Good,  test-access, test-secret,  ,          bucket name"
    })
    void saysAtOnceWhatIsWrongWithItsSettings(
            String bucket, String accessKey, String secretKey, String region, String cause) {
        var settings = new S3Settings(minio.settings.endpoint(), bucket, accessKey, secretKey, region);

        assertThatIOException()
                .isThrownBy(() -> new S3Store(settings))
                .withMessageContainingAll(bucket, settings.endpoint(), cause)
                .withMessageNotContaining(secretKey);
        assertThat(settings.toString()).doesNotContain(secretKey);
    }

    @Test
    void anOutageIsNotTakenForAMissingObject(@TempDir Path directory) throws Exception {
        try (var stopping = new MinioServer(directory);
                var cutOff = new S3Store(stopping.settings)) {
            stopping.close();

            assertThatIOException()
                    .isThrownBy(() -> cutOff.read(name, 0, 1))
                    .isNotInstanceOf(NoSuchFileException.class)
                    .withMessageContainingAll(name, stopping.settings.endpoint());
            assertThatIOException().isThrownBy(() -> cutOff.put(name, List.of(text("x"))));
            assertThatIOException().isThrownBy(() -> cutOff.delete(name));
        }
    }
}

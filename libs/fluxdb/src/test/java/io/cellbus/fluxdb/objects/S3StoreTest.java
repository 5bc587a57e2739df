package io.cellbus.fluxdb.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.minio.MakeBucketArgs;
import io.minio.MinioClient;
import io.minio.StatObjectArgs;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
    void coldObjectsGoToTheirOwnBucket() throws Exception {
        try (MinioClient client = minio.client()) {
            client.makeBucket(MakeBucketArgs.builder().bucket("history").build());
        }
        S3Settings main = minio.settings;
        try (ObjectStore split = withCold(Map.of("cold.s3.bucket", "history", "cold.s3.storage-class", "STANDARD"));
                var history = new S3Store(
                        new S3Settings(main.endpoint(), "history", main.accessKey(), main.secretKey(), null))) {
            split.put(name, List.of(text("warm")));
            assertThat(history.isEmpty()).isTrue();

            split.put("cold/3f/a", List.of(text("cold")));
            assertThat(history.read("cold/3f/a", 0, 4)).isEqualTo(split.read("cold/3f/a", 0, 4));
            assertThatThrownBy(() -> store.read("cold/3f/a", 0, 1)).isInstanceOf(NoSuchFileException.class);

            split.delete("cold/3f/a");
            assertThat(history.isEmpty()).isTrue();
        }
    }

    @Test
    void onlyColdObjectsGetTheStorageClass() throws Exception {
        try (ObjectStore split = withCold(Map.of("cold.s3.storage-class", "REDUCED_REDUNDANCY"))) {
            split.put(name, List.of(text("warm")));
            split.put("cold/3f/classed", List.of(text("cold")));
        }

        assertThat(storageClassOf("cold/3f/classed")).isEqualTo("REDUCED_REDUNDANCY");
        assertThat(storageClassOf(name)).isNull();
    }

    @Test
    void aClassThatTheServerLacksIsRefusedAtOnce() {
        assertThatIOException()
                .isThrownBy(() -> withCold(Map.of("cold.s3.storage-class", "STANDARD_IA")))
                .withMessageContaining("no storage class STANDARD_IA");
    }

    @Test
    void aColdServerOfItsOwnIsNotSentTheMainKeys() {
        assertThatIOException()
                .isThrownBy(
                        () -> withCold(Map.of("cold.s3.endpoint", minio.settings.endpoint(), "cold.s3.bucket", "b")))
                .withMessage("Set cellbus.store.cold.s3.access-key.");
    }

    private static ObjectStore withCold(Map<String, String> cold) throws IOException {
        Map<String, String> settings = new HashMap<>(cold);
        settings.put("s3.endpoint", minio.settings.endpoint());
        settings.put("s3.bucket", minio.settings.bucket());
        settings.put("s3.access-key", minio.settings.accessKey());
        settings.put("s3.secret-key", minio.settings.secretKey());
        return SplitStoreTest.configured(settings);
    }

    private static String storageClassOf(String object) throws Exception {
        try (MinioClient client = minio.client()) {
            var wanted =
                    StatObjectArgs.builder().bucket(minio.settings.bucket()).object(object);
            return client.statObject(wanted.build()).headers().get("x-amz-storage-class");
        }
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

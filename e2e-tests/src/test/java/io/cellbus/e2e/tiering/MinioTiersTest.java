package io.cellbus.e2e.tiering;

import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.Minio;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("servers")
class MinioTiersTest {
    @Test
    void messagesPassThroughBothBucketTiersAndLeaveNothingBehind(@TempDir Path directory) throws IOException {
        try (Minio minio = new Minio(directory.resolve("minio"));
                Deployment deployment = new Deployment(directory)) {
            TierJourney.require(deployment.service(minio.settings()), minio.bucketDirectory());
        }
    }
}

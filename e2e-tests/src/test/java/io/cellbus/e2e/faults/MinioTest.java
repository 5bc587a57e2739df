package io.cellbus.e2e.faults;

import io.cellbus.e2e.fixture.Deployment;
import io.cellbus.e2e.fixture.DirectPath;
import io.cellbus.e2e.fixture.Minio;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("servers")
class MinioTest {
    @Test
    void theDirectPathSurvivesARestart(@TempDir Path directory) throws IOException {
        try (Minio minio = new Minio(directory.resolve("minio"));
                Deployment deployment = new Deployment(directory)) {
            DirectPath.requireAcrossRestart(deployment.service(minio.settings()).start(), minio.bucketDirectory());
        }
    }
}

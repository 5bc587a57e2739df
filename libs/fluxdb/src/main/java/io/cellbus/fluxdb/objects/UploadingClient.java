package io.cellbus.fluxdb.objects;

import io.minio.Checksum;
import io.minio.Http;
import io.minio.MinioAsyncClient;
import io.minio.PutObjectAPIArgs;
import io.minio.errors.MinioException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.zip.CRC32C;
import okhttp3.MediaType;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSink;
import org.jspecify.annotations.Nullable;

/**
 * Adds an upload straight from a list of buffers to the MinIO SDK, whose own would join them into one array and hash it
 * in software. The server still verifies the bytes, against a CRC32C that the signature covers.
 */
final class UploadingClient extends MinioAsyncClient {
    private static final byte[] NO_BYTES = {};

    UploadingClient(MinioAsyncClient client) {
        super(client);
    }

    CompletableFuture<Void> upload(String bucket, String name, @Nullable String storageClass, List<ByteBuffer> parts) {
        var target = PutObjectAPIArgs.builder()
                .bucket(bucket)
                .object(name)
                .data(NO_BYTES, 0)
                .build();
        var headers = new Http.Headers(Checksum.Algorithm.CRC32C.header(), checksum(parts));
        if (storageClass != null) {
            headers.set("x-amz-storage-class", storageClass);
        }
        // The SDK does not sign a request whose Body was constructed from a RequestBody.
        var body = new Http.Body(NO_BYTES, 0, Http.DEFAULT_MEDIA_TYPE, Checksum.UNSIGNED_PAYLOAD, null) {
            @Override
            public Http.RequestBody toRequestBody() throws MinioException {
                return new Http.RequestBody(new Parts(parts));
            }
        };
        return executePutAsync(target, headers, null, body).thenAccept(Response::close);
    }

    private static String checksum(List<ByteBuffer> parts) {
        var crc = new CRC32C();
        parts.forEach(part -> crc.update(part.duplicate()));
        byte[] bigEndian =
                ByteBuffer.allocate(Integer.BYTES).putInt((int) crc.getValue()).array();
        return Base64.getEncoder().encodeToString(bigEndian);
    }

    private static final class Parts extends RequestBody {
        /** The sink copies all that it is given before it sends any. */
        private static final int CHUNK_BYTES = 64 * 1024;

        private final List<ByteBuffer> parts;

        Parts(List<ByteBuffer> parts) {
            this.parts = parts;
        }

        @Override
        public MediaType contentType() {
            return Http.DEFAULT_MEDIA_TYPE;
        }

        @Override
        public long contentLength() {
            return parts.stream().mapToLong(ByteBuffer::remaining).sum();
        }

        @Override
        public void writeTo(BufferedSink sink) throws IOException {
            for (ByteBuffer part : parts) {
                for (int from = part.position(); from < part.limit(); ) {
                    from += sink.write(part.slice(from, Math.min(CHUNK_BYTES, part.limit() - from)));
                }
            }
        }
    }
}
